package sandbox

import "slices"

const defaultCompatibility = "BACKWARD"

var compatibilityLevels = []string{
	"NONE", "BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE",
}

type subjectConfigBody struct {
	Compatibility      *string `json:"compatibility,omitempty"`
	CompatibilityGroup *string `json:"compatibilityGroup,omitempty"`
	Alias              *string `json:"alias,omitempty"`
	Normalize          *bool   `json:"normalize,omitempty"`
}

func getGlobalConfig(*call) reply { return ok(object{"compatibilityLevel": defaultCompatibility}) }

func getSubjectConfig(c *call) reply {
	config, found := c.registry.configs[c.PathValue("subject")]
	switch {
	case !found && c.flag("defaultToGlobal"):
		return getGlobalConfig(c)
	case !found:
		return coded(40408, "Subject '%s' has no configuration of its own.", c.PathValue("subject"))
	}
	body := object{"compatibilityGroup": config.CompatibilityGroup, "alias": config.Alias, "normalize": config.Normalize}
	if config.Compatibility != "" {
		body["compatibilityLevel"] = config.Compatibility
	}
	return ok(body)
}

// putSubjectConfig changes the given fields and keeps the others.
func putSubjectConfig(c *call, body subjectConfigBody) reply {
	if body.Compatibility != nil && !slices.Contains(compatibilityLevels, *body.Compatibility) {
		return coded(42203, "%q is not a compatibility level.", *body.Compatibility)
	}
	config := c.registry.configs[c.PathValue("subject")]
	config.Registry, config.Subject = c.registry.ID, c.PathValue("subject")
	assign(&config.Compatibility, body.Compatibility)
	assign(&config.CompatibilityGroup, body.CompatibilityGroup)
	assign(&config.Alias, body.Alias)
	assign(&config.Normalize, body.Normalize)
	c.registry.configs[config.Subject] = config
	return ok(body)
}

func deleteSubjectConfig(c *call) reply {
	answer := getSubjectConfig(c)
	if !take(c.registry.configs, c.PathValue("subject")) {
		return noSubject(c)
	}
	return answer
}
