"""Sentences with their charts, for pages and reports alike. Nothing here imports Streamlit."""
