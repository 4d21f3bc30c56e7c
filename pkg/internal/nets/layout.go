package nets

// This file is shared with the generators of kernels, which read it for the offsets of fields.
// It must have no imports.

const (
	// Lanes is the most networks that a kernel runs at once.
	Lanes = 16
	// TileRows is how many neurons a kernel sums at once.
	TileRows = 4
	// WideRows takes its place for shared weights under AVX-512, where one register holds all lanes,
	// and four sums are too few to keep the adders busy.
	WideRows = 8
	// WidestRows needs fewer loads still, and is used where it leaves no more rows spare.
	WidestRows = 16
	// NarrowRows takes its place for the shared weights of a layer that has no more receivers, as the motors' has.
	NarrowRows = 2
)

// The codes of the learning rules. Only the covariance rule's target depends on whether x and y are alike,
// which is whether ½ − |x − y| exceeds 0. That number always exceeds the other codes.
const (
	CovarianceCode   = 0
	PlainHebbCode    = -1
	PostSynapticCode = -2
	PreSynapticCode  = -3
)

// A Vector has a number for each lane. It is as long as a cache line.
type Vector [Lanes]float32

// A Choice has 1 for some lanes, and 0 for the rest.
type Choice [Lanes]int32

// Networks has a neural.Network in each lane: the paper's, with Neurons, or a real-valued one, with Layers.
type Networks struct {
	Sensory     []Neuron // which the sensors give their readings
	Left, Right *Vector  // the motors' activations
	Signal      *Vector  // the last output: the signal, or the third of three choices

	Layers    []Layer
	Readings  []Vector // where the Layers find the inputs, with their noise
	Low, High float32  // the bounds of a weight
	Ceiling   float32  // of an activation with a reading added Outside

	Neurons []Neuron // Sensory, then Others, then spare ones up to a multiple of TileRows
	Others  []Neuron

	// Weights are signed. They come in tiles of TileRows receivers, and within a tile by sender.
	// A spare one follows, for the updates that pad a list.
	Weights []Vector

	Inside, Clamped, Plastic bool
	Halving                  float32 // what the learning rules multiply a sensory neuron's activation by, before they clip it to 1
	Curve                    [5]float32
	Learning                 *Learning
}

// Learning says which weights of plastic networks change, and how.
type Learning struct {
	Rules [4]WeightUpdates

	// Where the lanes' genomes are unalike, one pass over all synapses takes the place of the four Rules' lists.
	AnyRule WeightUpdates
	Codes   []Vector // laid out as Weights: the code of each lane's rule
}

// A Layer is a neural.Layer in each lane. The kernels skip the work of an empty slice.
type Layer struct {
	Senders []Vector
	Outputs []Vector // first the sums, then the activations. Spare ones follow, for the rest of the last tile
	Biases  []Vector // where the sums start. As many as fill the tiles

	// A layer has one of these. They come in tiles of receivers, and within a tile by sender.
	// A tile of SharedWeights begins with its biases, and the layer then has no Biases.
	Weights       []Tile
	SharedWeights []float32
	Rows          int // in a tile

	// Leaks and readings Inside change the sums before the Curve, and readings Outside are added after it.
	Leaks           []Leak
	Inside, Outside []Vector
	Curve           Curve

	// A layer that learns has one of these, by receiver and then by sender, and a gate for each receiver.
	Rules       []Rule
	SharedRules [][4]float32
	Gates       []Vector

	Feedback []Vector // the senders that take the outputs, once the layer has learned
}

// A Curve is Shift + x·Numerator(x²)/Denominator(x²), with x held to [Low, High]. Highest powers come first.
type Curve struct {
	Low, High, Shift       float32
	Numerator, Denominator [5]float32
}

// A Tile has a number for each of the receivers that are summed together.
type Tile [TileRows]Vector

// A Leak is the state of a CTRNN's neuron, with its 1/τ and its bias.
type Leak struct{ State, Rate, Bias Vector }

// A Rule holds ηA, ηB, ηC and ηD.
type Rule [4]Vector

// A Neuron is one neuron of each lane's network.
type Neuron struct {
	Activation, Bias Vector
	Sum, Reading     Vector // within a cycle
	X, Y             Vector // the previous and the new activation, as the learning rules see them
}

// WeightUpdates lists the synapses that one learning rule changes. Lanes mostly hold epochs of the
// same two or three genomes, so these are well under half of all synapses.
type WeightUpdates struct {
	Rates   []Vector       // laid out as Weights and with their signs; 0 where a synapse follows another rule
	Updates []WeightUpdate // the synapses that have a rate in some lane, padded to a multiple of TileRows
}

// A WeightUpdate is a synapse, as byte offsets into Weights and Neurons.
type WeightUpdate struct{ Weight, From, To uint32 }
