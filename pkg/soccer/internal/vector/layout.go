package vector

// Constants are the rules in the units of the simulation: metres and steps, from the centre spot.
// A name that ends in 2 holds a square.
type Constants struct {
	GoalLine, BackField      float32 // how far these lie behind the centre
	RobotLimitX, RobotLimitY float32 // how far a robot's centre can go
	BallLimitY               float32

	RobotRadius, RobotContact2 float32
	BallContact, BallContact2  float32 // between the centres of a robot and the ball it touches

	Stride, BumpSpeed, Friction float32
	MotorNoise, BumpNoise       float32 // for each unit of a random int32

	BehindMargin           float32
	SwirlGain, SwirlRange2 float32
	AvoidGain, AvoidRange2 float32
}
