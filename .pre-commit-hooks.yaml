- id: linreg-sym-audit
  name: linreg-sym audit
  description: Find the false steps in lecture notes.
  entry: linreg-sym audit
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|ipynb|tex|ltx|latex|rnw)$
  require_serial: true
