package search

import (
	"math"
	"math/rand/v2"

	"loopgate/runner/research/problem"
)

// Arm is the record of one operator, or of one wording of it.
type Arm struct {
	Trials int     `json:"trials"`
	Reward float64 `json:"reward"` // the sum of rewards, each from 0 to 1
	Bests  int     `json:"bests"`
	Failed int     `json:"failed"`
}

// Mean is the reward of an average trial.
func (a Arm) Mean() float64 { return a.Reward / float64(max(1, a.Trials)) }

// Add counts another record of the same arm in.
func (a *Arm) Add(other Arm) {
	*a = Arm{a.Trials + other.Trials, a.Reward + other.Reward, a.Bests + other.Bests, a.Failed + other.Failed}
}

func (a *Arm) learn(outcome Outcome, reward float64) {
	a.Trials++
	a.Reward += reward
	switch outcome {
	case NewBest:
		a.Bests++
	case Failed:
		a.Failed++
	}
}

// pull chooses among the arms whose weight is above zero. Only problem.Fixed goes by the size of a weight.
func pull(random *rand.Rand, b problem.Bandit, arms []Arm, weights []float64) int {
	if b.Algorithm == problem.Fixed {
		return roulette(random, weights)
	}
	trials := 0
	for _, arm := range arms {
		trials += arm.Trials
	}
	blind := b.Algorithm == problem.EpsilonGreedy && random.Float64() < b.Epsilon
	chosen, highest := -1, math.Inf(-1)
	for _, i := range random.Perm(len(arms)) { // so that ties fall at random
		arm := arms[i]
		value := arm.Mean()
		switch {
		case weights[i] <= 0:
			continue
		case blind || arm.Trials < b.MinTrials:
			return i
		case b.Algorithm == problem.UCB1:
			value += b.Exploration * math.Sqrt(2*math.Log(float64(trials))/float64(arm.Trials))
		case b.Algorithm == problem.Thompson:
			wins, losses := gamma(random, 1+arm.Reward), gamma(random, 1+float64(arm.Trials)-arm.Reward)
			value = wins / (wins + losses) // a draw from the Beta distribution
		}
		if value > highest {
			chosen, highest = i, value
		}
	}
	return chosen
}

// gamma draws by Marsaglia and Tsang's method, for a shape of at least 1.
func gamma(random *rand.Rand, shape float64) float64 {
	d := shape - 1.0/3
	for {
		x := random.NormFloat64()
		v := math.Pow(1+x/math.Sqrt(9*d), 3)
		if v > 0 && math.Log(random.Float64()) < x*x/2+d-d*v+d*math.Log(v) {
			return d * v
		}
	}
}

// roulette chooses in proportion to the weights, of which one must be above zero.
func roulette(random *rand.Rand, weights []float64) int {
	var sum float64
	for _, weight := range weights {
		sum += weight
	}
	chosen, left := 0, random.Float64()*sum
	for i, weight := range weights {
		if weight > 0 && left >= 0 {
			chosen, left = i, left-weight
		}
	}
	return chosen
}
