package conf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/magiconair/properties"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

const codePort diag.Code = "BH5202"

const defaultsFile = "kyuubi-defaults.conf"

// listener is a port that both Kyuubi's configuration and the chart's values can set.
type listener struct {
	// properties are Kyuubi's names for it. The first that is set counts.
	properties []string
	// port and enabled are paths among the values, and the two defaults are the chart's.
	port, enabled    string
	defaultPort      int
	enabledByDefault bool
}

var listeners = []listener{
	{
		[]string{"kyuubi.frontend.thrift.binary.bind.port", "kyuubi.frontend.bind.port"},
		"server.thriftBinary.port", "server.thriftBinary.enabled", 10009, true,
	},
	{[]string{"kyuubi.frontend.thrift.http.bind.port"}, "server.thriftHttp.port", "server.thriftHttp.enabled", 10010, false},
	{[]string{"kyuubi.frontend.rest.bind.port"}, "server.rest.port", "server.rest.enabled", 10099, true},
	{[]string{"kyuubi.metrics.prometheus.port"}, "metrics.prometheusPort", "metrics.enabled", 10019, true},
}

// served returns the port to which a service sends, or false where there is no service or no telling.
func (l listener) served(values tfvalue.View) (int, bool) {
	if enabled := tfvalue.At(values, l.enabled); enabled != true && (enabled != nil || !l.enabledByDefault) {
		return 0, false
	}
	given := tfvalue.At(values, l.port)
	if given == nil {
		return l.defaultPort, true
	}
	port, err := strconv.Atoi(fmt.Sprint(given))
	return port, err == nil
}

// portConflicts compares the text of a kyuubi-defaults.conf with the services.
func (m *Model) portConflicts(text, origin string) []diag.Diagnostic {
	file, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
	if err != nil || m.valuesUnknown {
		return nil // Whether the file can be parsed is for Kyuubi to say.
	}
	var found []diag.Diagnostic
	for _, l := range listeners {
		served, ok := l.served(m.values)
		for _, property := range l.properties {
			value, set := file.Get(property)
			if !set {
				continue
			}
			if port, err := strconv.Atoi(strings.TrimSpace(value)); ok && err == nil && port != served {
				found = append(found, diag.Diagnostic{
					Code:     codePort,
					Headline: fmt.Sprintf("`%s` is %d in `%s`, but the service sends to port %d", property, port, defaultsFile, served),
					Why:      fmt.Sprintf("the file comes from %s; the chart passes its own port on Kyuubi's command line, which wins", origin),
					Help:     fmt.Sprintf("remove the line, or set %s to %d", m.quoteValue(l.port), port),
				})
			}
			break
		}
	}
	return found
}
