// Azure Batch pools, with a typed container configuration.
package azurebatch
