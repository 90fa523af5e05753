"""Plotly figures as plain specifications. Nothing here imports Streamlit."""
