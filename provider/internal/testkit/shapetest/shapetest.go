// Package shapetest gives tests the schema of Confluent's provider without its binary, and a provider that serves any
// schema.
package shapetest
