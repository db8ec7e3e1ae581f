"""Review packs: one document model, and a renderer for each format."""
