package presets

// PromptSource returns a built-in template, from which an override can start.
func PromptSource(name string) ([]byte, bool) {
	source, err := prompts.ReadFile("prompts/" + name + ".md")
	return source, err == nil
}
