package kube

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

// connection resolves settings by the helm provider's rules, so that both reach the same cluster as the same user.
type connection struct {
	settings tfvalue.View
	getenv   func(string) string
}

func (c connection) text(setting, variable string) string {
	text, _ := c.settings[setting].(string)
	return cmp.Or(text, c.getenv(variable))
}

func (c connection) insecure() bool {
	insecure, set := c.settings["insecure"].(bool)
	if !set {
		insecure, _ = strconv.ParseBool(c.getenv("KUBE_INSECURE")) // The provider refuses any other text.
	}
	return insecure
}

// files lists the kubeconfig files. KUBE_CONFIG_PATHS is the one variable that wins over the settings.
func (c connection) files() ([]string, error) {
	paths := filepath.SplitList(c.getenv("KUBE_CONFIG_PATHS"))
	if len(paths) == 0 {
		paths = tfvalue.Strings([]any{c.text("config_path", "KUBE_CONFIG_PATH"), c.settings["config_paths"]})
	}
	for i, path := range paths {
		if below, ok := strings.CutPrefix(path, "~"); ok {
			home, err := os.UserHomeDir()
			if err != nil {
				return nil, err
			}
			paths[i] = filepath.Join(home, below)
		}
	}
	return paths, nil
}

func (c connection) exec() *api.ExecConfig {
	setting, _ := c.settings["exec"].(tfvalue.View)
	if setting == nil {
		return nil
	}
	exec := &api.ExecConfig{InteractiveMode: api.NeverExecInteractiveMode}
	exec.APIVersion, _ = setting["api_version"].(string)
	exec.Command, _ = setting["command"].(string)
	args, _ := setting["args"].([]any)
	for _, arg := range args {
		text, _ := arg.(string)
		exec.Args = append(exec.Args, text)
	}
	env, _ := setting["env"].(tfvalue.View)
	for name, value := range env {
		text, _ := value.(string)
		exec.Env = append(exec.Env, api.ExecEnvVar{Name: name, Value: text})
	}
	return exec
}

func restConfig(c connection) (*rest.Config, error) {
	o := &clientcmd.ConfigOverrides{
		ClusterDefaults: api.Cluster{ProxyURL: c.text("proxy_url", "KUBE_PROXY_URL")},
		ClusterInfo: api.Cluster{
			InsecureSkipTLSVerify:    c.insecure(),
			TLSServerName:            c.text("tls_server_name", "KUBE_TLS_SERVER_NAME"),
			CertificateAuthorityData: []byte(c.text("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA")),
		},
		AuthInfo: api.AuthInfo{
			ClientCertificateData: []byte(c.text("client_certificate", "KUBE_CLIENT_CERT_DATA")),
			ClientKeyData:         []byte(c.text("client_key", "KUBE_CLIENT_KEY_DATA")),
			Username:              c.text("username", "KUBE_USER"),
			Password:              c.text("password", "KUBE_PASSWORD"),
			Token:                 c.text("token", "KUBE_TOKEN"),
			Exec:                  c.exec(),
		},
	}
	if host := c.text("host", "KUBE_HOST"); host != "" {
		secure := o.ClusterInfo.InsecureSkipTLSVerify ||
			len(o.ClusterInfo.CertificateAuthorityData)+len(o.AuthInfo.ClientCertificateData) > 0
		server, _, err := rest.DefaultServerURL(host, "", schema.GroupVersion{}, secure)
		if err != nil {
			return nil, err
		}
		o.ClusterInfo.Server = server.String()
	}

	files, err := c.files()
	if err != nil {
		return nil, err
	}
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: files}
	if len(files) == 1 {
		rules = &clientcmd.ClientConfigLoadingRules{ExplicitPath: files[0]}
	}
	if len(files) > 0 {
		o.CurrentContext = c.text("config_context", "KUBE_CTX")
		o.Context.AuthInfo = c.text("config_context_auth_info", "KUBE_CTX_AUTH_INFO")
		o.Context.Cluster = c.text("config_context_cluster", "KUBE_CTX_CLUSTER")
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, o).ClientConfig()
}
