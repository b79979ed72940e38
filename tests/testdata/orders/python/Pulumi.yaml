name: orders
runtime: python
