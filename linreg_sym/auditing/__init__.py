"""Auditing whole documents: files in, findings out."""

from linreg_sym.auditing.document import audit
from linreg_sym.auditing.findings import Finding, Report, as_page

__all__ = ["Finding", "Report", "as_page", "audit"]
