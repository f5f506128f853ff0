#nullable enable
using System;
using UnityEngine;

namespace Tenspan.Samples
{
    /// <summary>Plays one policy for some agents, which all decide in one step of the model.</summary>
    public sealed class PolicyPlayer : MonoBehaviour
    {
        /// <summary>The .onnx file, renamed to end in .bytes so that Unity leaves it as it is.</summary>
        public TextAsset? model;

        /// <summary>Those that follow the policy.</summary>
        public PolicyAgent[] agents = Array.Empty<PolicyAgent>();

        /// <summary>The physics steps from one decision to the next. Between them the actions are repeated.</summary>
        [Min(1)]
        public int decisionPeriod = 5;

        private Policy? policy;
        private int stepsUntilDecision;

        private void OnEnable()
        {
            if (model == null) throw new InvalidOperationException("The PolicyPlayer has no model.");
            policy = new Policy(model.bytes, agents.Length);
            stepsUntilDecision = 0;
        }

        private void FixedUpdate()
        {
            if (policy is null) return;
            if (--stepsUntilDecision <= 0) Decide(policy);
            for (int agent = 0; agent < agents.Length; agent++)
            {
                if (agents[agent].Act(policy, agent)) policy.EndEpisode(agent);
            }
        }

        private void OnDisable()
        {
            policy?.Dispose();
            policy = null;
        }

        private void Decide(Policy loaded)
        {
            for (int agent = 0; agent < agents.Length; agent++) agents[agent].Observe(loaded, agent);
            loaded.Step();
            stepsUntilDecision = decisionPeriod;
        }
    }
}
