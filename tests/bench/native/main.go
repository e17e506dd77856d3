// Command native does in plain Go the work that the benchmarks give to Leeway's sandbox.
//
//	native render FILE   prints what each cluster gets, as `leeway render -o json` does
//	native drift FILE N  compares two objects N times, and prints where they differ
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "render":
		return render(args[1])
	case len(args) == 3 && args[0] == "drift":
		times, err := strconv.Atoi(args[2])
		if err != nil {
			return err
		}
		return drift(args[1], times)
	}
	return errors.New("usage: native render FILE | native drift FILE TIMES")
}
