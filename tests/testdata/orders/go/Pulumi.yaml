name: orders
runtime: go
