"""The YAML config: its text, its schema and the plug-ins that it names."""
