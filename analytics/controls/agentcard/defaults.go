package agentcard

import (
	"reflect"
	"regexp"
	"strings"
)

// message lists the fields of one message of the A2A 1.x protocol definition.
// A required field that holds no message is left out: like an unknown one, it always stays.
type message map[string]field

// field says when section 8.4.3 of the specification drops a field. Null goes
// unless the field is required.
type field struct {
	required bool
	zero     any     // the default, if a field that holds it is dropped
	holds    message // the message that it is, or that its list or map holds
	isMap    bool
}

var (
	optional = field{} // also a member of a oneof
	text     = field{zero: ""}
	flag     = field{zero: false}
	texts    = field{zero: []any{}}
	scopes   = field{zero: object{}}

	requirements = field{zero: []any{}, holds: message{
		"schemes": {zero: object{}, isMap: true, holds: message{"list": texts}},
	}}

	flows = message{
		"authorizationCode": {holds: message{"refreshUrl": text, "pkceRequired": flag}},
		"clientCredentials": {holds: message{"refreshUrl": text}},
		"deviceCode":        {holds: message{"refreshUrl": text}},
		"implicit":          {holds: message{"authorizationUrl": text, "refreshUrl": text, "scopes": scopes}},
		"password":          {holds: message{"tokenUrl": text, "refreshUrl": text, "scopes": scopes}},
	}

	securityScheme = message{
		"apiKeySecurityScheme":        {holds: message{"description": text}},
		"httpAuthSecurityScheme":      {holds: message{"description": text, "bearerFormat": text}},
		"mtlsSecurityScheme":          {holds: message{"description": text}},
		"openIdConnectSecurityScheme": {holds: message{"description": text}},
		"oauth2SecurityScheme": {holds: message{
			"description": text, "oauth2MetadataUrl": text, "flows": {required: true, holds: flows},
		}},
	}

	agentCard = message{
		"provider":             optional,
		"documentationUrl":     optional,
		"iconUrl":              optional,
		"supportedInterfaces":  {required: true, holds: message{"tenant": text}},
		"securitySchemes":      {zero: object{}, isMap: true, holds: securityScheme},
		"securityRequirements": requirements,
		"capabilities": {required: true, holds: message{
			"streaming": optional, "pushNotifications": optional, "extendedAgentCard": optional,
			"extensions": {zero: []any{}, holds: message{"uri": text, "description": text, "required": flag, "params": optional}},
		}},
		"skills": {required: true, holds: message{
			"examples": texts, "inputModes": texts, "outputModes": texts, "securityRequirements": requirements,
		}},
	}
)

var capital = regexp.MustCompile(`[A-Z]`)

// field finds a field by its camelCase or its snake_case name.
func (m message) field(name string) (field, bool) {
	for camel, f := range m {
		if name == camel || strings.Contains(name, "_") && name == strings.ToLower(capital.ReplaceAllString(camel, "_$0")) {
			return f, true
		}
	}
	return field{}, false
}

// withoutDefaults returns a copy of value, which is m or a list of m, without
// the fields that hold their defaults.
func (m message) withoutDefaults(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = m.withoutDefaults(item)
		}
		return items
	case object:
		kept := object{}
		for name, member := range value {
			f, known := m.field(name)
			if !known || f.required || member != nil && !reflect.DeepEqual(member, f.zero) {
				kept[name] = f.withoutDefaults(member)
			}
		}
		return kept
	}
	return value
}

func (f field) withoutDefaults(value any) any {
	entries, isObject := value.(object)
	if !f.isMap || !isObject {
		return f.holds.withoutDefaults(value)
	}
	kept := object{}
	for key, entry := range entries {
		kept[key] = f.holds.withoutDefaults(entry)
	}
	return kept
}
