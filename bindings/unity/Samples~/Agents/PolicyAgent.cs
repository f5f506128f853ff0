#nullable enable
using UnityEngine;

namespace Tenspan.Samples
{
    /// <summary>One agent of a <see cref="PolicyPlayer"/>. Derive from it, and observe as the agent did in training.</summary>
    public abstract class PolicyAgent : MonoBehaviour
    {
        /// <summary>Writes the agent's observations, and its action mask if that changes.</summary>
        public abstract void Observe(Policy policy, int agent);

        /// <summary>Carries out the agent's actions, and returns whether that ended its episode.</summary>
        public abstract bool Act(Policy policy, int agent);
    }
}
