"""A static web site that runs the engine in the browser. `building` writes it, and `requests` answers its pages."""
