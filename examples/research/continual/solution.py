RATE = 0.02
EPOCHS = 5
REPLAY = 0


def learn(weights, memory, examples):
    size = len(weights) + 1
    kept = [[memory[i:i + size - 1], memory[i + size - 1]] for i in range(0, len(memory), size)]
    for _ in range(EPOCHS):
        for inputs, output in examples + kept * 4:
            error = sum(w * x for w, x in zip(weights, inputs)) - output
            weights = [w - RATE * error * x for w, x in zip(weights, inputs)]
    kept = (kept + examples[:REPLAY])[-12:]
    return [weights, [number for inputs, output in kept for number in [*inputs, output]]]
