"""Side-by-side benchmarks. Each module runs alone and prints Markdown tables."""
