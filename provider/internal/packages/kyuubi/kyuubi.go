// Package kyuubi installs Apache Kyuubi's chart through the helm provider, with one model for its configuration files.
//
// Its layer offers a resource and a data source of its own, and carries out the first as a helm_release.
package kyuubi

import (
	_ "embed"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages"
)

//go:embed schema.json
var pulumiSchema []byte

// Package describes the package.
func Package() packages.Package {
	return packages.Package{
		Name:        "kyuubi",
		Title:       "Apache Kyuubi",
		Description: "Apache Kyuubi on Kubernetes, with one model for the configuration of Kyuubi, Hadoop, Spark, Flink and Trino.",
		Upstream:    "helm",
		Layer:       newLayer,
		Schema:      pulumiSchema,
	}
}
