"""Times the Python package: its calls, its pipelines and its gallery."""
