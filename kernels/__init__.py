"""Code that runs beside a student's: one folder a language, and the sandbox round them."""
