package lanes

import (
	"go/constant"
	"go/types"
)

// Number returns a numeric constant of the layout file, rounded as the compiler rounds it.
func (k *Kernel) Number(name string) float32 {
	c, ok := k.layout.Scope().Lookup(name).(*types.Const)
	require(ok, "the layout has no constant %s", name)
	x, _ := constant.Float32Val(c.Val()) // few are exact
	return x
}
