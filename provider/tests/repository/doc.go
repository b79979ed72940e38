// Package repository tests the tree itself: which package may import which, and the paths that the docs name.
package repository
