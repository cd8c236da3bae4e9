package main

import "github.com/ao/ao/contract"

// adapters is the one list of runtimes.
func adapters() []contract.Adapter {
	return []contract.Adapter{}
}
