"""The parts of a page, in Streamlit. A feature added here appears on every page."""
