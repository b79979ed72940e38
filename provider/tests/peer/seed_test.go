package peer

import "github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"

// The programs in testdata know these ids and names, and get the secrets from variables.
const (
	environment = "env-main"
	cluster     = "lkc-main"
	registry    = "lsrc-main"
	password    = "made-up-database-password"
)

var (
	kafkaKey    = sandbox.APIKey{ID: "KAFKAKEY", Name: "kafka", Secret: "made-up-kafka-secret", Resource: cluster}
	registryKey = sandbox.APIKey{ID: "REGISTRYKEY", Name: "registry", Secret: "made-up-sr-secret", Resource: registry}
	oldKey      = sandbox.APIKey{
		ID: "OLDKEY", Name: "old", Description: "Old", Secret: "made-up-old-secret",
		Owner: "sa-main", Resource: cluster,
	}
	oldACL = sandbox.ACL{
		Cluster: cluster, ResourceType: "TOPIC", ResourceName: "old", PatternType: "LITERAL",
		Principal: "User:sa-main", Host: "*", Operation: "READ", Permission: "ALLOW",
	}
)

// seedPlatform stores what every program builds on. With it, no resource has to wait for another.
func seedPlatform(cloud *sandbox.Server) {
	cloud.PutEnvironment(sandbox.Environment{ID: environment, Name: "main"})
	cloud.PutCluster(sandbox.Cluster{ID: cluster, Name: "main", Environment: environment, Tier: "Dedicated"})
	cloud.PutRegistry(sandbox.Registry{ID: registry, Environment: environment})
	cloud.PutServiceAccount(sandbox.ServiceAccount{ID: "sa-main", Name: "main"})
	cloud.PutKey(kafkaKey)
	cloud.PutKey(registryKey)
}

// seedEachType stores one object of each type, as `existing` in programs.js declares them.
func seedEachType(cloud *sandbox.Server) {
	cloud.PutServiceAccount(sandbox.ServiceAccount{ID: "sa-old", Name: "old", Description: "Old"})
	cloud.PutKey(oldKey)
	cloud.PutRoleBinding(sandbox.RoleBinding{ID: "rb-old", Principal: "User:sa-main", Role: "MetricsViewer"})
	cloud.PutCluster(sandbox.Cluster{ID: "lkc-old", Name: "old", Environment: environment})
	cloud.PutCluster(sandbox.Cluster{
		ID: cluster, Name: "main", Environment: environment, Tier: "Dedicated",
		Config: map[string]string{"num.partitions": "4"},
	})
	cloud.PutTopic(sandbox.Topic{
		Cluster: cluster, Name: "old", Partitions: 2, Config: map[string]string{"retention.ms": "3600000"},
	})
	cloud.PutACL(oldACL)
	cloud.PutSchema(sandbox.Schema{
		Registry: registry, Subject: "old-value", Text: `{"type":"record","name":"Old","fields":[]}`,
	})
	cloud.PutSubjectConfig(sandbox.SubjectConfig{Registry: registry, Subject: "old-key", Compatibility: "FULL"})
	cloud.PutConnector(sandbox.Connector{ID: "lcc-old", Cluster: cluster, Name: "old", Config: map[string]string{
		"name": "old", "connector.class": "DatagenSource", "kafka.topic": "old", "tasks.max": "1",
	}})
	cloud.PutNetwork(sandbox.Network{
		ID: "n-old", Name: "old", Environment: environment, Zones: []string{"a", "b", "c"},
	})
	cloud.PutPeering(sandbox.Peering{ID: "peer-old", Name: "old", Network: "n-old"})
	cloud.PutComputePool(sandbox.ComputePool{ID: "lfcp-old", Name: "old", Environment: environment})
}

// importIDs has the id by which each of those is imported, by type.
var importIDs = map[string]string{
	"ServiceAccount":     "sa-old",
	"ApiKey":             environment + "/" + oldKey.ID,
	"RoleBinding":        "rb-old",
	"KafkaCluster":       environment + "/lkc-old",
	"KafkaClusterConfig": cluster,
	"KafkaTopic":         cluster + "/old",
	"KafkaAcl":           oldACL.ID(),
	"Schema":             registry + "/old-value/latest",
	"SubjectConfig":      registry + "/old-key",
	"Connector":          environment + "/" + cluster + "/old",
	"Network":            environment + "/n-old",
	"Peering":            environment + "/peer-old",
	"FlinkComputePool":   environment + "/lfcp-old",
}
