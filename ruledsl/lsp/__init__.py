"""The language server. It only carries requests to `ruledsl.editing`, and its answers back."""
