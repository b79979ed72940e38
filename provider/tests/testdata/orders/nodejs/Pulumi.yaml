name: orders
runtime: nodejs
