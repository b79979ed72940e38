name: lookups
runtime: go
