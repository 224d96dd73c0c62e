"""A perceptron in plain lists, with labels 0 and 1 and a method that decides one row."""


class Perceptron:
    def __init__(self, rate=0.5, epochs=2000):
        self.rate, self.epochs = rate, epochs

    def output(self, row):
        total = self.bias
        for weight, value in zip(self.weights, row, strict=True):
            total += weight * value
        return 1 if total > 0 else 0

    def fit(self, X, y):
        self.weights, self.bias = [0.0] * len(X[0]), 0.0
        for _ in range(self.epochs):
            wrong = 0
            for row, target in zip(X, y, strict=True):
                error = target - self.output(row)
                wrong += abs(error)
                self.bias = self.bias + self.rate * error
                for k in range(len(row)):
                    self.weights[k] += self.rate * error * row[k]
            if wrong == 0:
                return

    def predict(self, X):
        return [self.output(row) for row in X]
