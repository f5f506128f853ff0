// Plays each game that policies.py wrote into the given folders, and saves what the policy did. It is C# 9.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using Tenspan;
using Tenspan.Samples;

#if !NET10_0_OR_GREATER
OlderLanguage.Check();
#endif
foreach (string folder in args)
{
    try
    {
        Play(folder);
    }
    catch (ArgumentException refusal)
    {
        File.WriteAllText(Path.Combine(folder, "refusal.txt"), refusal.Message);
    }
}

Console.WriteLine($"played on {RuntimeInformation.FrameworkDescription}, {RuntimeInformation.OSDescription}");

static void Play(string folder)
{
    using TensorArchive file = TensorFile.OpenNpz(Path.Combine(folder, "game.npz"));
    Dictionary<string, AnyTensor> game = file.LoadAll();
    NativeTensor<bool> ends = game["ends"].As<bool>();
    byte[] onnx = File.ReadAllBytes(Path.Combine(folder, "policy.onnx"));
    using Policy policy = new(onnx, (int)ends.Shape[1], game["deterministic"].As<bool>().ToScalar());
    List<float> memories = new(), continuous = new(), logChances = new();
    List<long> discrete = new();
    for (int step = 0; step < ends.Shape[0]; step++)
    {
        for (int agent = 0; agent < policy.AgentCount; agent++) Observe(policy, game, step, agent);
        policy.Step();
        memories.AddRange(policy.CopyMemories());
        for (int agent = 0; agent < policy.AgentCount; agent++)
        {
            continuous.AddRange(policy.ContinuousActions(agent).ToArray());
            discrete.AddRange(policy.DiscreteActions(agent).ToArray());
            logChances.AddRange(policy.LogChances(agent).ToArray());
            if (ends[step, agent]) policy.EndEpisode(agent);
        }
    }

    TensorFile.SaveNpz(Path.Combine(folder, "played.npz"), new Dictionary<string, AnyTensor>
    {
        ["memories"] = NativeTensor.Wrap(memories.ToArray()),
        ["continuous"] = NativeTensor.Wrap(continuous.ToArray()),
        ["discrete"] = NativeTensor.Wrap(discrete.ToArray()),
        ["log_chances"] = NativeTensor.Wrap(logChances.ToArray()),
    });
}

static void Observe(Policy policy, Dictionary<string, AnyTensor> game, int step, int agent)
{
    void Copy(string input, Span<float> row) => game[input].As<float>().Slice(step, agent).CopyTo(row);

    for (int index = 0; index < policy.Observations.Count; index++)
    {
        Copy(policy.Observations[index].Name, policy.Observation(agent, index));
    }

    if (game.ContainsKey("action_masks")) Copy("action_masks", policy.ActionMask(agent));
}
