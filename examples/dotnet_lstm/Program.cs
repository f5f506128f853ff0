// Trains an LSTM to tell the next sample of sine waves whose pitch and phase it is not told.
using Tenspan;

const int Steps = 24, Units = 16;
TensorRandom random = new(seed: 7);

NativeTensor<float> Parameter(params long[] shape) => random.Uniform<float>(shape, -0.25, 0.25).AsVariable();
RecurrentWeights<float> gates = new(Parameter(4 * Units, 1), Parameter(4 * Units, Units), Parameter(4 * Units));
(NativeTensor<float> weight, NativeTensor<float> bias) = (Parameter(1, Units), Parameter(1));

// Layers that are made from variables share them, and so see each update.
RecurrentLayer<float> lstm = Layer.Lstm(gates);
Layer<float> readout = Layer.Linear(weight, bias);
NativeTensor<float>[] parameters = [gates.Input, gates.Recurrent, gates.Bias!, weight, bias];
Optimizer<float>[] optimizers = [.. parameters.Select(own => Optimizer.Create(own, new AdamOptions { Rate = 0.02 }))];

Console.WriteLine($"before training: error {Error(Waves(256)).ToScalar():F4}");
for (int step = 0; step < 400; step++)
{
    using TensorScope scope = new();
    using Gradients gradients = Error(Waves(32)).Backward();
    foreach (Optimizer<float> optimizer in optimizers) optimizer.Step(gradients);
}

Console.WriteLine($"on new waves: error {Error(Waves(256)).ToScalar():F4}");

// Of shape [steps, count, 1].
NativeTensor<float> Waves(long count)
{
    NativeTensor<float> times = NativeTensor.Create([.. Enumerable.Range(0, Steps).Select(time => (float)time)]);
    NativeTensor<float> pitches = random.Uniform<float>([count, 1], 0.3, 1);
    return NativeTensor.Sin(times.View(Steps, 1, 1) * pitches + random.Uniform<float>([count, 1], 0, Math.Tau));
}

// The mean squared error, from the fourth sample on: it takes three to know a wave.
NativeTensor<float> Error(NativeTensor<float> waves)
{
    NativeTensor<float> misses = (readout.Run(lstm.Run(waves[..^1]).Outputs) - waves[1..])[2..];
    return NativeTensor.Average(misses * misses);
}
