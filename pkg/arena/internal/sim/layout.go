package sim

// This file is shared with the kernels' generator, which reads it for the offsets of fields.
// It must have no imports.

// Numbers that the plain model and the kernels share.
const (
	Rays       = 8  // infrared sensors, and ambient light sensors
	RaysAPixel = 6  // where the camera has to cast rays
	MaxPixels  = 16 // of the camera

	// Slack is how far, in millimetres, rounding may leave the robot inside a wall.
	Slack = 0.01
	// Distant is the closeness, which is 1/distance, of a ray that has hit nothing.
	Distant = 1e-6
	// Unbounded is the slope of a bearing that is abeam or behind.
	Unbounded = 1e6
	// EdgeOn is the distance from a wall's line within which the wall cannot be seen.
	EdgeOn = 0.01

	Cos10, Sin10, Cos45 = 0.984807753, 0.173648178, 0.707106781

	// Sensor noise is a linear congruential sequence modulo 2³², read by its high bits.
	NoiseMultiplier, NoiseIncrement = 747796405, 2891336453
)

// A Scene is a world and a robot, as tables. Lengths are in millimetres; a name that ends in 2 is a square.
type Scene struct {
	Body

	Infrared, Ambient Ring
	Camera            Camera
	SensesFloor       bool

	Stops, Ends bool // what a collision does, if not to slide

	Bounds     []Bound
	Segments   []Segment
	Varied     bool    // the walls differ in brightness
	Brightness float32 // of every wall, unless Varied

	Lamps []Lamp
	Floor []Shade
	Zones []Zone
}

// A Body is the robot.
type Body struct {
	Radius float32
	Touch2 float32 // nearer to a wall than this, the centre has run into it
	Clear2 float32 // Touch2, less Slack
	Leap2  float32 // a move shorter than this cannot have crossed a wall

	Step float32 // millimetres a cycle at top speed
	Turn float32 // radians a cycle, with the wheels at top speed in opposite directions

	Sight, Sight2      float32 // walls further from the centre are well out of infrared range
	FadeFrom, FadeRate float32 // at a distance d from the centre, u = FadeFrom − FadeRate·d
	Noise              float32 // scales a random int32
}

// A Ring says what becomes of eight sensors' readings.
type Ring struct {
	Needed       bool // by the network, or by a fitness term
	Each, Pooled bool // how they feed the network, if they do
}

// A Line is the points p with Normal·p = Offset. Its normal is a unit vector.
type Line struct{ NormalX, NormalY, Offset float32 }

// A Bound is a wall with the whole arena on one side, so that it can be taken as endless.
// Its normal points out of the arena.
type Bound struct {
	Line
	Limit      float32 // the offset of the robot's centre when it touches
	Brightness float32
}

// Ends are the two ends of a straight piece.
type Ends struct{ FromX, FromY, ToX, ToY float32 }

// A Segment is any other wall, or a side of an obstacle. It has two faces.
type Segment struct {
	Ends
	TangentX, TangentY, Length float32
	Brightness                 float32
}

// A Camera works in slopes: the tangents of bearings, positive to the left.
//
// Where nothing can hide a patch, Rays is empty, and a patch has the darkness that it adds to the
// background. Otherwise the patches are all the surfaces that there are.
type Camera struct {
	Pixels     []Pixel   // from left to right
	Rays       []float32 // RaysAPixel slopes for each pixel
	Patches    []Patch
	Background float32
}

// A Pixel spans the slopes from Low to High.
type Pixel struct {
	Low, High float32
	Scale     float32 // 1/(High − Low)
}

// A Patch is a surface of one darkness. On the outline, its ends run anticlockwise.
type Patch struct {
	Ends
	Darkness float32
}

// A Lamp is on while its Bit is set among those that are lit.
type Lamp struct {
	X, Y, Reach float32
	Bit         uint32
	Shadows     []Shadow
}

// A Shadow is the wedge that lies beyond all three lines.
type Shadow [3]Line

// A Region is a rectangle or else a disc, which may be boundless.
type Region struct {
	X, Y, Radius2         float32
	HalfWidth, HalfHeight float32
	Rectangle             bool
}

// A Shade of the floor has one Brightness or, as a Gradient, a Slope from InnerRadius outwards.
type Shade struct {
	Region
	Brightness         float32
	InnerRadius, Slope float32
	Gradient           bool
}

// A Zone switches lamps and earns fitness, while the lamps that it Needs are lit.
type Zone struct {
	Region
	Needs, On, Off    uint32
	Weight, PerRadius float32

	Earns, Nearness, Speed, Straightness, Clearance bool
}
