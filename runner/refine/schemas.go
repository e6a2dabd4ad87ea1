package refine

var (
	findSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["findings"], "properties": {"findings": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["file", "line", "text"],
		 "properties": {"file": {"type": "string"}, "line": {"type": "integer"}, "text": {"type": "string"}}}}}}`)

	contestSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["rulings"], "properties": {"rulings": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["id", "upheld", "why"],
		 "properties": {"id": {"type": "string"}, "upheld": {"type": "boolean"}, "why": {"type": "string"}}}}}}`)

	planSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["plans"], "properties": {"plans": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["title", "change", "findings"],
		 "properties": {"title": {"type": "string"}, "change": {"type": "string"}, "findings": {"type": "array", "items": {"type": "string"}}}}}}}`)
)
