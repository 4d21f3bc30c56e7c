package sim

import "github.com/brood/brood/pkg/internal/nets"

// This file is shared with the kernels' generator, which reads it for the offsets of fields.
// It may import only another such layout.

// Numbers that the plain model and the kernels share.
const (
	Rays       = 8  // a Khepera's infrared sensors, and its ambient light sensors
	MaxRays    = 16 // of another robot
	RaysAPixel = 6  // where the camera has to cast rays
	MaxPixels  = 16 // of the camera

	MaxRobots    = 32
	MaxVariables = 8
	MaxMeasures  = 32

	// MaxGroups is how many kinds of disc are robots. The objects' kinds follow.
	MaxGroups = 2

	// Sets of the kinds of disc.
	AnyRobot  = 1<<MaxGroups - 1
	AnyDisc   = 1<<32 - 1
	AnyObject = AnyDisc &^ AnyRobot

	// Slack is how far, in millimetres, rounding may leave the robot inside a wall.
	Slack = 0.01
	// Distant is the closeness, which is 1/distance, of a ray that has hit nothing.
	Distant = 1e-6
	// Unbounded is beyond any offset, and is the slope of a bearing that is abeam or behind.
	Unbounded = 1e6
	// Away is both coordinates of an object that is not in the arena.
	Away = -Unbounded
	// EdgeOn is the distance from a wall's line within which the wall cannot be seen.
	EdgeOn = 0.01

	Cos10 = 0.984807753
	Sin10 = 0.173648178
	Cos45 = 0.707106781

	// Sensor noise is a multiplicative congruential sequence of odd numbers modulo 2³², read by its high bits.
	NoiseMultiplier = 747796405
)

// A Scene is a world and a group's robot, as tables. Lengths are in millimetres; a name that ends in 2 is a square.
// A team is one group. Where there are two, the first one's scene serves for the zones and the objects.
type Scene struct {
	Body
	Physics
	Cycles int // of an epoch

	Drawn bool // each epoch has its own Physics
	Dims  bool // their Dimming is not always 1
	Slips bool // their MotorNoise is not always 0

	Rays              []Direction // of the infrared and ambient light sensors. Empty for a Khepera's
	Infrared, Ambient Ring
	Camera            Camera
	SensesFloor       bool
	SensesReward      bool
	Clearance         bool // some zone's fitness reads the infrared

	Stops, Ends bool // what a collision does, if not to slide
	EndsEarly   bool // a collision, a zone or a variable can end an epoch
	Rewards     bool // a zone earns once, or the robot senses its reward
	Odometer    bool // the path's length or the collisions are measured
	Detailed    bool // more of an Outcome is read than Earned. Otherwise the kernels need not work out the rest
	Halts       bool // the kernels keep a robot that touches a wall where it was: it Stops, or its place no longer matters

	Segments   []Segment
	Grid       Grid
	Boxed      bool    // the walls are two equally bright bounds, whose normals are the x axis and the y axis
	Varied     bool    // the walls differ in brightness
	Brightness float32 // of every wall, unless Varied

	Variables []Variable
	Lamps     []Lamp
	Floor     []Shade
	Zones     []Zone

	// The kernels leave these to Go.
	EndZones []Zone
	Toggles  []Toggle

	Group   int      // the kind of disc that the robot is
	Clones  bool     // all robots of the group have one genome
	ByRobot []*Scene // that of each robot in the arena, group by group

	Mates   Mates
	Kinds   []Kind // the groups', and then the objects'
	Objects []int  // the kind of each
	Redraws bool   // a zone restarts objects

	// DrawStart returns a start for an object that overlaps none of the circles, if it finds one.
	DrawStart func(kind int, seed uint64, taken []Circle) (Circle, bool)
}

// A Circle is where a disc stands.
type Circle struct{ X, Y, Radius float32 }

// A Kind is a sort of moving disc.
type Kind struct {
	Hull
	Bit      uint32    // in a set of kinds
	Needs    float32   // how many robots must push an object for it to move
	Contacts []Contact // with each kind
}

// A Contact says how a disc meets and senses another.
type Contact struct {
	Apart          float32 // the sum of their radii
	Touch2, Clear2 float32 // as a Hull's, between the two centres
	Sight2         float32 // further apart, the other is well out of infrared range
	NeighbourFrom  float32 // at a distance d between the centres, a compass reads NeighbourFrom − NeighbourRate·d

	// The other one.
	Kind              uint32
	Radius, Radius2   float32
	Brightness, Shade float32 // to infrared, and to the camera
}

// Mates says how a robot senses the other discs.
type Mates struct {
	Count int // of the other robots and the objects

	CameraRays []Direction // RaysAPixel for each pixel

	Compasses     []Compass
	NeighbourRate float32

	Signals    bool // the networks give them
	SignalGain float32

	Cohesion  bool    // a zone or a measure needs it
	PerSpread float32 // 1 over the distance from the team's centre at which cohesion is 0
}

// A Compass is a ring of sectors, each of which reads the nearest disc in it.
type Compass struct {
	Sectors []Direction // the middle of each
	Kinds   uint32      // of disc that it reads
	Cos     float32     // of half a sector's angle
	Signals bool        // nearness is multiplied by the disc's signal, so that the strongest is read
}

// A Variable is a number that each robot has, from 0 to 1.
type Variable struct {
	Start, EachCycle float32
	Low, High        float32 // at or beyond either, the robot's epoch ends
	Sensed           bool
}

// A Direction is a unit vector in the robot's frame, with X ahead and Y to the left.
type Direction struct{ X, Y float32 }

// A Body is the robot.
type Body struct {
	Hull
	Sight, Sight2 float32 // walls further from the centre are well out of infrared range
}

// A Hull says how a disc meets the walls.
type Hull struct {
	Radius   float32
	Touch2   float32 // nearer to a wall than this, the centre has run into it
	Clear2   float32 // Touch2, less Slack
	MaxMove2 float32 // a move shorter than this cannot have crossed a wall
	Bounds   []Bound
}

// Physics holds the numbers that may differ from epoch to epoch.
type Physics struct {
	Step float32 // millimetres a cycle at top speed
	Turn float32 // radians a cycle, with the wheels at top speed in opposite directions

	FadeFrom, FadeRate      float32 // at a distance d from the centre, u = FadeFrom − FadeRate·d
	SensorNoise, MotorNoise float32 // each scales a random int32
	Dimming                 float32 // a factor on the brightness of the walls
}

// A Ring says what becomes of the readings along the rays.
type Ring struct {
	Needed       bool   // by the network, or by a fitness term
	Pools        []Pool // one for each input
	Each, Pooled bool   // which pools these are, for the kernels' unrolled code for a Khepera
}

// A Pool is the mean of the readings along some rays.
type Pool struct {
	Rays  []int
	Scale float32 // 1 over their number
}

// A Line is the points p with Normal·p = Offset. Its normal is a unit vector.
type Line struct{ NormalX, NormalY, Offset float32 }

// A Bound is a wall with the whole arena on one side, so that it can be taken as endless.
// Its normal points out of the arena. It stands for the opposite wall too, if that is parallel,
// as bright, and so far off that the robot never senses both.
type Bound struct {
	Line
	Opposite   float32 // the offset of the opposite wall, or −Unbounded
	Middle     float32 // the offset halfway between the two
	Low, High  float32 // the offsets of the disc's centre when it touches them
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

// A Grid says which segments are near each place. It is a square of square cells.
type Grid struct {
	X, Y    float32 // the middle of the first cell
	PerSide float32 // 1 over the side of a cell
	Columns float32
	Cells   []int32   // by row: the number of a list
	Lists   [][]int32 // of segments, in their order. The first is empty
	All     []int32   // lists every segment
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

	Thresholded bool // a pixel reads 1 from a darkness of Threshold on, and otherwise 0
	Threshold   float32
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

// A Toggle switches a lamp over at a cycle drawn from From to To, both included.
type Toggle struct {
	From, To int
	Bit      uint32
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
	For               uint32 // the kinds of object that it acts on, in place of the robots
	Groups            uint32 // otherwise, the kinds of robot that it acts on
	Round             uint32 // the kinds on whose nearest it is centred
	Measure           uint32 // the bit that it sets in Reached, if a measure asks for it
	Weight, PerRadius float32
	Crowd             float32 // how many must be in it

	Earns, Nearness, Speed, Forward, Straightness, Clearance, Cohesion bool

	Finish, Restart, End bool
	Once                 bool // any of those

	When    []Range
	Factors []int // the variables among its terms
	Changes []Change
	Notable bool // it has a Measure or Changes, or earns Once
}

// A Range holds while a variable is from Low to High.
type Range struct {
	Variable  int
	Low, High float32
}

// A Change gives a variable Keep times its value, plus Set, plus Add for each time that the zone acts.
type Change struct {
	Variable       int
	Keep, Set, Add float32
}

// The rest of this file is the state of the vector kernels.

// Lanes is how many robots a kernel runs at once, in as many registers as that takes.
const Lanes = nets.Lanes

// A Vector has a number for each lane.
type Vector = nets.Vector

// Networks has a neural.Network in each lane.
type Networks = nets.Networks

// Robots has a Robot in each lane. It holds no pointer, so that the allocator aligns it to a cache line.
type Robots struct {
	X, Y, Cos, Sin, Earned Vector
	Lit, Noise, Reached    [Lanes]uint32

	Step, Turn, FadeFrom, FadeRate, SensorNoise, MotorNoise, Dimming Vector // the epoch's Physics

	StartX, StartY, StartCos, StartSin Vector
	Once, OnceInCycle, Reward          Vector // only if the scene has Rewards
	Distance, Collisions               Vector // only if it has an Odometer
	Variables                          [MaxVariables]Vector

	// What the sensors work on within a cycle.
	Cell       [Lanes]int32    // of the Grid
	Closest    Vector          // the highest infrared reading, if the scene has Clearance
	Readings   [MaxRays]Vector // along the scene's Rays
	Hits       [MaxRays]Hit    // of the infrared; where the walls are not Varied, Shade always holds their brightness
	CameraHits [MaxPixels * RaysAPixel]Hit

	Live   uint32 // a bit for each lane that holds an epoch of the batch
	Ended  uint32 // set by the kernel: those of them that a collision or a finish has ended
	Cycles int    // set by the kernel: how many it ran
}

// Nearby has one of the Grid's lists in each lane.
type Nearby struct {
	Lists    [Lanes]int32   // their numbers
	Segments []SegmentLanes // as many as the longest list has
}

// SegmentLanes has a Segment in each lane. Past the end of a lane's list, FromX is Unbounded, and so out of all reach.
type SegmentLanes struct{ FromX, FromY, ToX, ToY, TangentX, TangentY, Length, Brightness Vector }

// Teams has a Team in each lane. Each of its Members is one robot of all those teams.
type Teams struct {
	Members []Member
	Groups  []Group
	Objects []Item
	Seen    *Seen

	Ended  uint32 // set by the kernel: the lanes in which a robot's epoch has ended, or an object waits for a start
	Cycles int    // set by the kernel: how many it ran
}

// A Group is a run of the Members.
type Group struct{ Members []Member }

// A Member is what a lone robot's kernel works on, and what the robot has more among other discs.
type Member struct {
	Scene    *Scene
	Kind     uint32 // its group's bit
	Robots   *Robots
	Nearby   *Nearby
	Networks *Networks
	Company
	Bearings []Bearings // for each of the scene's compasses
}

// Bearings are a compass with the discs that it reads.
type Bearings struct {
	Compass
	Discs []Other
}

// An Item is one object of all the teams.
type Item struct {
	Kind *Kind
	Company
}

// A Company is a disc, and all the others as it meets them.
type Company struct {
	Own            *Discs
	Others         []Other // the Mates, which are robots, and then the Objects
	Mates, Objects []Other
}

// An Other is a disc as another meets it.
type Other struct {
	Discs *Discs
	Contact
}

// Discs has a robot or an object in each lane, with what one pass over them leaves for the next. Its flags are 0 or 1.
type Discs struct {
	X, Y, NextX, NextY Vector // Unbounded for a robot that has left the arena, and Away for an object
	Acts, D2           Vector // of the zone whose turn it is

	// Of a robot.
	Running, Scatter              Vector // these last from cycle to cycle
	Signal, NextSignal            Vector // the first is what the others sense, with the gain
	Left, Right, Touched          Vector // the wheels' speeds, and a flag
	EarnedInCycle, ScatterInCycle Vector

	// Of an Object.
	Waiting Vector
	Reached [Lanes]uint32
}

// Seen is what one robot's sensors have found of the other discs. Its shades change only where there are objects.
type Seen struct {
	Infrared [MaxRays]Sighting
	Camera   [MaxPixels * RaysAPixel]Glimpse
}

// A Sighting is the nearest disc on an infrared ray.
type Sighting struct{ Along, HalfChord2, U, Shade Vector }

// A Glimpse is the nearest disc on a ray of the camera.
type Glimpse struct{ Along, Shade Vector }

// A Hit is the nearest surface that a ray has met so far.
type Hit struct{ Closeness, Shade Vector }
