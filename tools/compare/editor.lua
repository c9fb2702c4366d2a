-- Drives `tdgen lsp` from Neovim without a screen, set up as docs/editors.md says. tools/compare/editing.sh runs it.
local function check()
  local client = vim.lsp.start_client({ name = "tdgen", cmd = { "tdgen", "lsp" }, root_dir = vim.fn.getcwd() })
  vim.cmd("edit examples/walkthroughs/instruction/rules.td")
  vim.lsp.buf_attach_client(0, client)
  assert(vim.wait(20000, function() return vim.lsp.get_client_by_id(client).initialized end), "no start")

  local function ask(method, word)
    assert(vim.fn.search(word, "cw") > 0, word)
    local at = vim.api.nvim_win_get_cursor(0)
    local question = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = at[1] - 1, character = at[2] } }
    return vim.inspect(vim.lsp.buf_request_sync(0, "textDocument/" .. method, question, 20000)[client].result)
  end
  local function has(text, part) assert(text:find(part, 1, true), part .. " is not in " .. text) end
  local function shows(count) assert(vim.wait(20000, function() return #vim.diagnostic.get(0) == count end), "diagnostics") end

  has(ask("definition", "Sole<"), "schema/rules.td")
  has(ask("hover", "Instruction<"), "sad.u32")
  vim.cmd([[%s/\$c">/$cc">/]])
  shows(1)
  has(vim.diagnostic.get(0)[1].message, "`$cc` in the template is no operand")
  vim.cmd("undo")
  shows(0)
end

local passed, problem = pcall(check)
io.stdout:write(passed and "Neovim: ok\n" or problem .. "\n")
vim.cmd(passed and "qall!" or "cquit")
