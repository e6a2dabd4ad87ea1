package specs

import (
	"fmt"

	"loopgate/internal/git"
)

const aboutLand = "Where an accepted change goes, unless --land says otherwise."

func parseLand(s string) (string, error) {
	mode, err := git.ParseLandMode(s)
	if err != nil {
		return "", fmt.Errorf("%s is not a place to land; %w", quote(s), err)
	}
	return mode, nil
}

func landShape() shape { return choice(git.LandModes...) }
