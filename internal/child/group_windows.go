package child

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a program with all its descendants. They share a job, which the
// system kills when its handle closes, however this process dies.
type group struct {
	leader uint32
	job    windows.Handle
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		// Suspended, it cannot start a child before it is in the job.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED}
		err = cmd.Start()
	}
	if err == nil {
		g.leader = uint32(cmd.Process.Pid)
		if err = g.adoptLeader(); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		g.end()
		return nil, err
	}
	return g, nil
}

func (g *group) adoptLeader() error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, g.leader)
	if err != nil {
		return err
	}
	if err := errors.Join(windows.AssignProcessToJobObject(g.job, process), windows.CloseHandle(process)); err != nil {
		return err
	}
	return resume(g.leader)
}

// resume starts the one thread of a process that was created suspended.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(threads) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

func (g *group) askToStop() {
	if windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, g.leader) != nil {
		g.kill() // there is no console to carry the request
	}
}

func (g *group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g *group) end() {
	g.kill()
	_ = windows.CloseHandle(g.job)
}
