#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tenspan.Samples
{
    /// <summary>
    /// Steps an ML-Agents policy for a fixed number of agents, and carries each one's memory from step to step. The
    /// model reads and writes plain arrays, so a step makes no garbage.
    /// </summary>
    public sealed class Policy : IDisposable
    {
        private const string MaskInput = "action_masks";
        private const string MemoryInput = "recurrent_in";

        private readonly Dictionary<string, AnyTensor> inputs = new();
        private readonly Dictionary<string, AnyTensor> outputs = new();
        private readonly List<float[]> observations = new();
        private readonly List<OnnxPort> observationPorts = new();
        private readonly OnnxSession session;
        private readonly OnnxCarriedState state;
        private float[] masks = Array.Empty<float>();
        private float[] continuousActions = Array.Empty<float>();
        private long[] discreteActions = Array.Empty<long>();
        private float[] logChances = Array.Empty<float>();

        /// <summary>Loads the bytes of an .onnx file.</summary>
        /// <param name="onnx">What ML-Agents exported.</param>
        /// <param name="agentCount">How many agents each step decides for.</param>
        /// <param name="deterministic">Whether to take the likeliest actions rather than draw them.</param>
        /// <exception cref="ArgumentException">The model is no policy that can be played in this way.</exception>
        public Policy(byte[] onnx, int agentCount, bool deterministic = false)
        {
            if (agentCount < 1) throw new ArgumentOutOfRangeException(nameof(agentCount), "There must be an agent.");
            AgentCount = agentCount;
            using OnnxModel model = OnnxModel.FromBytes(onnx);
            int version = (int)Stated(model, "version_number")[0];
            MemorySize = (int)Stated(model, "memory_size")[0];
            CheckVersion(version);
            foreach (OnnxPort port in model.Inputs) AddInput(port, version);
            AddOutputs(model, version, deterministic ? "deterministic_" : "");
            List<OnnxStateLink> links = new();
            if (MemorySize > 0) links.Add(new OnnxStateLink(MemoryInput, "recurrent_out"));
            session = new OnnxSession(model);
            state = new OnnxCarriedState(model, links, agentCount);
        }

        /// <summary>How many agents each step decides for.</summary>
        public int AgentCount { get; }

        /// <summary>How many numbers each agent remembers; 0 if the policy is not recurrent.</summary>
        public int MemorySize { get; }

        /// <summary>The name and shape of each observation. The first axis is that of the agents.</summary>
        public IReadOnlyList<OnnxPort> Observations => observationPorts;

        /// <summary>Where to write one of an agent's <see cref="Observations"/>, in row-major order.</summary>
        public Span<float> Observation(int agent, int index) => Row(observations[index], agent);

        /// <summary>Holds 1 for each discrete action that an agent may take, and 0 for the others, until changed.</summary>
        public Span<float> ActionMask(int agent) => Row(masks, agent);

        /// <summary>What the last step chose for an agent.</summary>
        public ReadOnlySpan<float> ContinuousActions(int agent) => Row(continuousActions, agent);

        /// <summary>What the last step chose for an agent, in each branch.</summary>
        public ReadOnlySpan<long> DiscreteActions(int agent) => Row(discreteActions, agent);

        /// <summary>What model version 2 gives instead, for each discrete action. It leaves the choice to the game.</summary>
        public ReadOnlySpan<float> LogChances(int agent) => Row(logChances, agent);

        /// <summary>Decides for all agents at once.</summary>
        public void Step() => state.StepInto(session, inputs, outputs);

        /// <summary>Clears an agent's memory.</summary>
        public void EndEpisode(int agent) => state.ResetRows(stackalloc long[] { Checked(agent) });

        /// <summary>Starts the drawing of actions anew, so that a game can be replayed.</summary>
        public void Seed(ulong seed) => session.Seed(seed);

        /// <summary>A copy of the memories of all agents, one after the other.</summary>
        public float[] CopyMemories()
        {
            if (MemorySize == 0) return Array.Empty<float>();
            using AnyTensor memories = state.GetTensor(MemoryInput);
            return memories.As<float>().ToArray();
        }

        /// <summary>Lets go of the native memory now.</summary>
        public void Dispose()
        {
            state.Dispose();
            session.Dispose();
            foreach (AnyTensor tensor in inputs.Values.Concat(outputs.Values)) tensor.Dispose();
        }

        private static bool Gives(OnnxModel model, string output) => model.Outputs.Any(port => port.Name == output);

        private static float[] Stated(OnnxModel model, string output)
        {
            using AnyTensor? value = Gives(model, output) ? model.ConstantOutput(output) : null;
            return value?.As<float>().ToArray()
                ?? throw new ArgumentException($"This is no ML-Agents policy: it has no constant output '{output}'.");
        }

        private static bool IsObservation(string name, int version) => version == 3
            ? name.StartsWith("obs_", StringComparison.Ordinal)
            : name == "vector_observation" || name.StartsWith("visual_observation_", StringComparison.Ordinal);

        private void CheckVersion(int version)
        {
            if (version == 3 || (version == 2 && MemorySize == 0)) return;
            throw new ArgumentException(version == 2
                ? "The policy has a memory, which model version 2 exported wrongly: train it with ML-Agents 2.0 or later."
                : $"The policy has model version {version}, but only 2 and 3 can be played.");
        }

        private void AddInput(OnnxPort port, int version)
        {
            if (port.Name == MemoryInput) return;
            if (port.Shape is null || !(port.Name == MaskInput || IsObservation(port.Name, version)))
            {
                throw new ArgumentException($"A policy of model version {version} has no input such as '{port.Name}'.");
            }

            float[] values = Bind<float>(inputs, port.Name, port.Shape.Skip(1).ToArray());
            if (port.Name == MaskInput)
            {
                masks = values;
                masks.AsSpan().Fill(1);
                return;
            }

            observations.Add(values);
            observationPorts.Add(port);
        }

        private void AddOutputs(OnnxModel model, int version, string prefix)
        {
            string continuous = prefix + "continuous_actions", discrete = prefix + "discrete_actions";
            if (Gives(model, continuous))
            {
                long count = (long)Stated(model, "continuous_action_output_shape")[0];
                continuousActions = Bind<float>(outputs, continuous, count);
            }

            if (Gives(model, discrete))
            {
                float[] branches = Stated(model, "discrete_action_output_shape");
                if (version == 2) logChances = Bind<float>(outputs, discrete, (long)branches.Sum());
                else discreteActions = Bind<long>(outputs, discrete, branches.Length);
            }

            if (outputs.Count > 0) return;
            string remedy = prefix.Length > 0 ? " It was exported with no deterministic outputs, so do not ask for them." : "";
            throw new ArgumentException($"The policy gives neither '{continuous}' nor '{discrete}'.{remedy}");
        }

        /// <summary>Makes an array with a row for each agent, which the model then knows by that name.</summary>
        private T[] Bind<T>(Dictionary<string, AnyTensor> tensors, string name, params long[] rowShape) where T : unmanaged
        {
            long[] shape = rowShape.Prepend(AgentCount).ToArray();
            var values = new T[shape.Aggregate((product, extent) => product * extent)];
            tensors[name] = TensorScope.Detach(NativeTensor.Wrap(values, shape));
            return values;
        }

        private Span<T> Row<T>(T[] values, int agent)
        {
            int width = values.Length / AgentCount;
            return values.AsSpan(Checked(agent) * width, width);
        }

        private int Checked(int agent) => agent >= 0 && agent < AgentCount
            ? agent
            : throw new ArgumentOutOfRangeException(nameof(agent), $"There is no agent {agent} among {AgentCount}.");
    }
}
