// Package scenario says what an agent must do, and checks that it did.
//
// [Assert] evaluates checks such as [Calls] and [Answer] on the transcript of a
// mock or a recorder. A failure names the step, what was wanted and what came,
// and shows the whole trajectory. A check that could not have failed, as when no
// traffic was seen, fails itself.
//
// A [Scenario] joins a prompt, a script or cassette, and checks. [Scenario.Run]
// puts an agent through it once. [Scenario.Sweep] does so again for every fault
// at every model call and every stream event. [Load] reads a scenario from a
// YAML or JSON file.
package scenario
