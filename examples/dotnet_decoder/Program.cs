// Continues a prompt with a decoder's likeliest tokens. The model has the inputs that Optimum exports.

using Tenspan;
using static Tenspan.NativeTensor;

if (args.Length < 3)
{
    Console.Error.WriteLine("usage: Generate decoder.onnx COUNT TOKEN...");
    return 2;
}

using OnnxModel model = OnnxModel.Load(args[0]);
using OnnxSession session = new(model);
using OnnxCarriedState cache = OnnxCarriedState.KeyValueCache(model);
long[] fresh = [.. args[2..].Select(long.Parse)];
int seen = 0;
for (int left = int.Parse(args[1]); left > 0; left--)
{
    using TensorScope scope = new();
    seen += fresh.Length;
    using OnnxResults results = cache.Step(session, new Dictionary<string, AnyTensor>
    {
        ["input_ids"] = Wrap(fresh, [1, fresh.Length]),
        ["attention_mask"] = Ones<long>([1, seen]),
        ["position_ids"] = Range<long>(seen - fresh.Length, seen).Reshape([1, -1]),
    });
    fresh = [IndexOfMax(results["logits"].As<float>()[0, ^1, ..]).ToScalar()];
    Console.Write($"{fresh[0]}{(left > 1 ? ' ' : '\n')}");
}

return 0;
