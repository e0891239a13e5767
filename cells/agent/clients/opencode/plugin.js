// Written by celldeck connect, which also replaces and removes this file.
//
// It passes OpenCode's events to celldeck, adds celldeck's replies to what the model reads, and carries out
// the operator's orders. When celldeck is missing or slow, OpenCode goes on without it.

import { spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { createInterface } from "node:readline"

const SETTINGS = {}

const ANSWER_MS = 10_000
const REST_MS = 60_000 // after celldeck was too slow, it is left alone for this long
const QUICK_MS = 250 // a call that ends sooner is reported only with its round

let restsUntil = 0

// Gives celldeck's reply to one event, or {}.
function ask(event) {
  if (Date.now() < restsUntil) return {}
  return new Promise((resolve) => {
    const [program, ...words] = [...SETTINGS.relay, String(process.pid), ...SETTINGS.hook]
    const child = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"] })
    const chunks = []
    const finish = () => {
      clearTimeout(timer)
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()) ?? {})
      } catch {
        resolve({})
      }
    }
    const timer = setTimeout(() => {
      restsUntil = Date.now() + REST_MS
      child.kill("SIGKILL")
      finish()
    }, ANSWER_MS)
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(event))
  })
}

// Starts the process that brings orders. Each is answered with one line: empty, or why it failed.
function listen(carryOut) {
  const [program, ...words] = SETTINGS.listener
  const child = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"], detached: true })
  child.on("error", () => {})
  child.stdin.on("error", () => {})
  createInterface({ input: child.stdout }).on("line", async (line) => {
    let outcome = ""
    try {
      const { error } = await carryOut(JSON.parse(line))
      if (error) outcome = `OpenCode refused: ${error.message ?? error.data?.message ?? JSON.stringify(error)}`
    } catch (error) {
      outcome = `OpenCode refused: ${error.message}`
    }
    child.stdin.write(`${outcome.replace(/\s+/g, " ")}\n`)
  })
  return child
}

// An error in a hook would fail the user's prompt or the model's call.
function harmless(hooks) {
  const guarded = {}
  for (const [name, hook] of Object.entries(hooks)) {
    guarded[name] = (...values) => hook(...values).catch(() => {})
  }
  return guarded
}

// Parts are ordered by their ids, so this one comes just after `last`.
function hiddenPart(last, text) {
  const { sessionID, messageID } = last
  return { id: `${last.id}c`, sessionID, messageID, type: "text", text, synthetic: true }
}

export const Celldeck = async ({ client, directory }) => {
  if (!existsSync(SETTINGS.hook[0])) return {}

  const http = client._client // the client has no method of its own for questions, or for words in a denial
  const sessions = new Map()
  const contextSizes = new Map() // by model
  const settling = new Set() // dialogs that are being answered by an order
  let listener = listen(carryOut)
  let queue = Promise.resolve()

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, started: new Map(), calls: new Map(), unsaid: [] })
    return sessions.get(id)
  }

  // A subagent is a session of its own, below the one that the user sees.
  async function rootOf(id) {
    const { data } = await client.session.get({ path: { id } })
    if (data.parentID) return rootOf(data.parentID)
    return id
  }

  // Events reach celldeck one at a time, in the order in which they happened.
  function send(session, name, members = {}) {
    const turn = async () => {
      if (listener.signalCode) listener = listen(carryOut)
      const isNew = !session.root
      session.root ??= await rootOf(session.id)
      const sender = { session_id: session.root, cwd: directory, pid: process.pid, listener: listener.pid }
      if (session.root !== session.id) sender.agent_id = session.id
      else if (isNew) await ask({ hook_event_name: "start", ...sender })
      return ask({ hook_event_name: name, ...sender, ...members })
    }
    queue = queue.then(turn).catch(() => ({}))
    return queue
  }

  // What celldeck replies is said in the session's next request.
  function sendAndKeep(session, name, members) {
    queue = send(session, name, members).then(({ context }) => context && session.unsaid.push(context))
  }

  // The calls that have ended since celldeck last heard, and what the model's latest reply used.
  function takeNews(session) {
    const calls = [...session.calls.values()].filter((call) => call.state.time?.end)
    session.calls.clear()
    session.started.clear()
    const { modelID, tokens } = session.reply ?? {}
    return { calls, tokens, model: modelID, context_size: contextSizes.get(modelID) }
  }

  // Without the last prompt's agent and model, a session in plan mode would go back to the default.
  function wakingPrompt(id, noReply) {
    const { agent, model } = sessionOf(id).prompt ?? {}
    const parts = [{ type: "text", text: SETTINGS.wake_phrase }]
    return { path: { id }, body: { agent, model, variant: model?.variant, noReply, parts } }
  }

  async function carryOut({ name, session, dialog, body }) {
    if (name === "wake") return client.session.promptAsync(wakingPrompt(session, false))
    if (name === "stop") return client.session.abort({ path: { id: session } })
    const id = encodeURIComponent(dialog)
    const urls = {
      permit: `/permission/${id}/reply`,
      answer: `/question/${id}/reply`,
      dismiss: `/question/${id}/reject`,
    }
    settling.add(dialog)
    const outcome = await http.post({ url: urls[name], body })
    if (outcome.error) settling.delete(dialog)
    return outcome
  }

  // Adds text to the request that is about to go, and saves it so that later requests have it too.
  async function say(message, text) {
    let part = message.parts.findLast((part) => part.type === "tool")
    if (part) {
      const member = part.state.status === "error" ? "error" : "output"
      part.state[member] += `\n\n${text}`
    } else {
      part = hiddenPart(message.parts.at(-1), text)
      message.parts.push(part)
    }
    await http.patch({ url: `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, body: part })
  }

  function follow({ type, properties }) {
    const { sessionID, part, info, status, requestID } = properties
    const session = sessions.get(sessionID)
    if (!session) return
    switch (type) {
      case "message.part.updated":
        // An ended call is written again when it is pruned, or when text is added to it.
        if (part.type === "tool" && (!part.state.time?.end || session.calls.has(part.callID))) {
          session.calls.set(part.callID, part)
        }
        return
      case "message.updated":
        if (info.role === "assistant" && info.finish && !info.summary) session.reply = info
        return
      case "session.error":
        session.error = properties.error
        return
      case "session.status":
        if (status.type === "retry") send(session, "retry", { message: status.message })
        return
      case "session.compacted":
        session.isCompacting = false
        sendAndKeep(session, "compacted")
        return
      case "session.idle":
        session.isCompacting = false
        send(session, "idle", { ...takeNews(session), error: session.error, message: session.text })
        return
      case "session.deleted":
        if (session.root === session.id) send(session, "end")
        sessions.delete(sessionID)
        return
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        if (!settling.delete(requestID)) send(session, type, { properties })
        return
      case "permission.asked":
      case "question.asked":
      case "todo.updated":
        send(session, type, { properties, call: session.started.get(properties.tool?.callID) })
    }
  }

  return harmless({
    async config(config) {
      config.mcp ??= {}
      config.mcp.celldeck ??= { type: "local", command: SETTINGS.server }
      // The last rule that matches wins, so ours go straight after "*", and the user's others still count.
      if (config.permission?.["*"] !== "ask") return
      const ours = SETTINGS.allowed_tools.filter((tool) => !(tool in config.permission))
      const rules = Object.entries(config.permission)
      const after = rules.findIndex(([name]) => name === "*") + 1
      rules.splice(after, 0, ...ours.map((tool) => [tool, "allow"]))
      config.permission = Object.fromEntries(rules)
    },

    async event({ event }) {
      follow(event)
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = sessionOf(sessionID)
      session.prompt = message
      const texts = parts.filter((part) => part.type === "text")
      const { context } = await send(session, "prompt", { parts: texts, agent_type: message.agent })
      if (context) parts.push(hiddenPart(parts.at(-1), context))
    },

    async "chat.params"({ model }) {
      contextSizes.set(model.id, model.limit?.context)
    },

    // Before each request to the model, and once more for a compaction's summary.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const last = messages.at(-1)
      const session = sessionOf(last.info.sessionID)
      if (session.isCompacting) return
      session.error = session.text = undefined
      for (const part of last.parts) {
        if (part.type === "tool") session.calls.set(part.callID, part)
      }
      const news = takeNews(session)
      if (news.calls.length) sendAndKeep(session, "round", news)
      await queue
      if (session.unsaid.length) await say(last, session.unsaid.splice(0).join("\n\n"))
    },

    async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
      const session = sessionOf(sessionID)
      const call = { tool, input: { ...args } }
      session.started.set(callID, call)
      const report = () => send(session, "call", { tool_name: tool, tool_input: args })
      if (!tool.startsWith("celldeck_")) {
        const isRunning = () => session.started.get(callID) === call && !session.calls.get(callID)?.state.time?.end
        setTimeout(() => isRunning() && report(), QUICK_MS).unref()
        return
      }
      const { arguments: bound } = await report()
      if (!bound) return
      for (const name of Object.keys(args)) delete args[name]
      Object.assign(args, bound)
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      const session = sessionOf(sessionID)
      if (session.isCompacting) return
      session.text = text
      const { prompts } = await send(session, "text", { message: text })
      if (prompts) await client.session.prompt(wakingPrompt(sessionID, true))
    },

    async "experimental.session.compacting"({ sessionID }) {
      const session = sessionOf(sessionID)
      session.isCompacting = true
      await send(session, "compacting", takeNews(session))
    },

    async dispose() {
      await queue
      for (const session of sessions.values()) {
        if (session.root === session.id) await send(session, "end")
      }
      listener.stdin.end()
    },
  })
}
