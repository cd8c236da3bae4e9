// Package guide holds the text that tells an agent how to use ao.
package guide

import _ "embed" // for the texts

var (
	//go:embed rules.md
	rules string
	//go:embed skill.md
	skill string
	//go:embed instructions.md
	instructions string
)

// Rules is the block for CLAUDE.md, AGENTS.md and the like. The model reads it in every session.
func Rules() string { return rules }

// Skill is the SKILL.md of the skill named ao. Only its front matter is always loaded.
func Skill() string { return skill }

// Instructions is what the MCP server says of itself. Claude Code 2.1 and Codex
// 0.177 show it up front, and defer the tools' descriptions.
func Instructions() string { return instructions }
