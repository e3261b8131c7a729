package scenariofile

import (
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/mockprovider"
)

func (b *builder) addFaults(f yamldoc.Fields) {
	if f["fail_once"].Present() && f["fail_always"].Present() && b.parts == 0 {
		f["fail_once"].Fail(`"fail_once" takes the place of a reply, but the rule has none`)
	}
	for _, fault := range yamldoc.Each(f["fail_once"], readFault) {
		b.set(b.rule.FailOnce(fault))
	}
	if v := f["fail_always"]; v.Present() {
		b.set(b.next.FailAlways(readFault(v)))
	}
}

// readFault reads a name, or {fault: name} with its place and its wait.
func readFault(v yamldoc.Value) mockprovider.Fault {
	sound := v.Watch()
	f := yamldoc.Fields{"fault": v}
	if v.IsMapping() {
		if f = v.Fields("fault", "after", "wait"); !f["fault"].Present() && sound() {
			v.Fail(`%s names no fault; add "fault"`, v.Name())
		}
	}
	name := f["fault"].Filled()
	if name == "" {
		return mockprovider.Fault{}
	}
	fault, err := mockprovider.FaultNamed(name)
	f["fault"].Check(err)
	if wait := f["wait"]; wait.Present() && err == nil {
		if fault = mockprovider.RateLimit(wait.Duration()); name != fault.Name() {
			wait.Fail(`only the fault %s has a "wait"`, fault.Name())
		}
	}
	if after := f["after"]; after.Present() {
		fault = fault.After(after.Int(0))
	}
	return fault
}
