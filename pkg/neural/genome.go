package neural

import "fmt"

// A Synapse is the decoded gene of one connection.
type Synapse struct {
	Strength   float32 // static: the size of the weight, in [0, 1)
	Rate       float32 // plastic: the learning rate η
	Rule       Rule    // plastic
	Inhibitory bool    // the weight is negative, and learning never changes that
}

// Signed gives a weight of the given size this synapse's sign.
func (s Synapse) Signed(size float32) float32 { return size * signs[s.signBit()] }

var signs = [2]float32{1, -1}

func (s Synapse) signBit() int {
	if s.Inhibitory {
		return 1
	}
	return 0
}

// A gene is five bits, of which the first is the sign (the paper's Figure 2).
type gene uint8

const signBit gene = 1 << (GeneBits - 1)

// geneAt returns the i-th gene of a genome whose bits are packed most significant first.
func geneAt(genome []byte, i int) gene {
	first, last := uint(i*GeneBits), uint((i+1)*GeneBits-1)
	pair := uint(genome[first/8])<<8 | uint(genome[last/8])
	return gene(pair >> (16 - GeneBits - first%8) & (1<<GeneBits - 1))
}

// static reads a sign and a strength in sixteenths.
func (g gene) static() Synapse {
	return Synapse{Inhibitory: g&signBit != 0, Strength: float32(g&15) / 16}
}

var rates = [4]float32{0, 0.3, 0.6, 0.9}

// plastic reads a sign, two bits of learning rate and two of rule.
func (g gene) plastic() Synapse {
	return Synapse{Inhibitory: g&signBit != 0, Rate: rates[g>>2&3], Rule: Rule(g & 3)}
}

// Develop builds the network that a genome encodes. Reset it before its first step.
//
// Genes of bits come in the order of the receiving neuron and, within that, of the sending one.
// Bias genes follow the rest. [Layer] gives the order of reals.
func Develop(a Architecture, genome []byte) (*Network, error) {
	n, err := New(a)
	if err != nil {
		return nil, err
	}
	if err := n.Load(genome); err != nil {
		return nil, err
	}
	return n, nil
}

// Load develops another genome in place of the last, without allocating. Reset must follow.
func (n *Network) Load(genome []byte) error {
	if n.layered != nil {
		return n.layered.load(genome)
	}
	a := n.architecture
	if size := (a.Bits() + 7) / 8; len(genome) != size {
		return fmt.Errorf("this network's genome has %d bits in %d bytes, but %d bytes were given", a.Bits(), size, len(genome))
	}
	neurons := a.Neurons()
	if a.Encoding == NodeEncoding {
		for to := range neurons {
			row, unsigned := n.synapses[to*neurons:][:neurons], geneAt(genome, to)&^signBit
			for from := range row {
				row[from] = n.decoded[unsigned|geneAt(genome, from)&signBit]
			}
		}
	} else {
		for i := range n.synapses {
			n.synapses[i] = n.decoded[geneAt(genome, i)]
		}
	}
	if a.biased() {
		first := a.synapseGenes()
		for to := range n.biases {
			s := n.decoded[geneAt(genome, first+to)]
			n.biases[to] = s.Signed(s.Strength)
		}
	}
	return nil
}
