// Sends a PolicyPlayer the messages that Unity would. The argument is the generated policy of policies.py.
using System;
using System.IO;
using System.Reflection;
using Tenspan;
using Tenspan.Samples;
using UnityEngine;

byte[] onnx = File.ReadAllBytes(args[0]);
Counter counter = new();
PolicyPlayer player = new() { model = new TextAsset { bytes = onnx }, agents = new PolicyAgent[] { new Walker(), counter } };
void Send(string message) =>
    typeof(PolicyPlayer).GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(player, null);

Send("OnEnable");
for (int step = 0; step < 11; step++) Send("FixedUpdate");
Send("OnDisable");
Console.Write($"{counter.Decisions} decisions, {counter.Actions} actions, {NativeRuntime.LiveBlocks} blocks, ");

using Policy policy = new(onnx, 2);
long BytesOfSteps()
{
    long before = GC.GetAllocatedBytesForCurrentThread();
    for (int step = 0; step < 100; step++)
    {
        policy.Step();
        policy.EndEpisode(1);
    }

    return GC.GetAllocatedBytesForCurrentThread() - before;
}

BytesOfSteps();
Console.WriteLine($"{BytesOfSteps()} bytes of garbage");

internal sealed class Counter : PolicyAgent
{
    public int Decisions { get; private set; }

    public int Actions { get; private set; }

    public override void Observe(Policy policy, int agent) => policy.Observation(agent, 0).Fill(++Decisions);

    public override bool Act(Policy policy, int agent) => ++Actions % 4 == 0;
}
