package nets

// TakeMemory copies the activations and the learned weights of one lane from networks with the same genome there.
func (n *Networks) TakeMemory(lane int, from *Networks) {
	lane %= Lanes // spares the loops their bounds checks
	take := func(to, from []Vector) {
		for i := range to {
			to[i][lane] = from[i][lane]
		}
	}
	for i := range n.Neurons {
		to, from := &n.Neurons[i], &from.Neurons[i]
		to.Activation[lane], to.Y[lane] = from.Activation[lane], from.Y[lane]
	}
	if n.Plastic {
		take(n.Weights, from.Weights)
	}
	for i := range n.Layers {
		to, from := &n.Layers[i], &from.Layers[i]
		take(to.Feedback, from.Feedback)
		for k := range to.Leaks {
			to.Leaks[k].State[lane] = from.Leaks[k].State[lane]
		}
		for k := 0; k < len(to.Weights) && len(to.Gates) > 0; k++ {
			take(to.Weights[k][:], from.Weights[k][:])
		}
	}
}
