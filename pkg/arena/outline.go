package arena

// Outline returns the corners of a valid world's walls, joined into one anticlockwise loop.
func (w World) Outline() ([]Point, error) {
	p := floorPlan{World: w}
	if err := p.joinWalls(); err != nil {
		return nil, err
	}
	corners := make([]Point, len(p.outline))
	for i, e := range p.outline {
		corners[i] = e.from
	}
	return corners, nil
}
