// Command empty does nothing. Its time is the floor for any Go program.
package main

func main() {}
