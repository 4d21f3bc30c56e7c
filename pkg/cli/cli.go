// Package cli lets a Go program run the commands of brood.
package cli

import "github.com/brood/brood/internal/command"

// Main runs the command that args name and returns the exit status:
// 0 done, 1 failed, 2 wrong call or bad file.
func Main(args []string) int { return command.Main(args) }
