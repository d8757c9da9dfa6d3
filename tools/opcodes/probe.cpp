/* Asks LLVM about AMD GPU instructions. It reports facts and decides nothing.
 *
 *   probe names                    every mnemonic and opcode name, of all generations
 *   probe samples CPU FEATURES     one instruction for each opcode that the chip has
 *   probe assemble CPU FEATURES    the same report for each line of standard input
 *
 * A report is one line of tab-separated fields:
 *   text, opcode name, TSFlags, "load" and "store", size, operands, implicit reads, implicit writes
 * or "error", a tab, and the assembler's message. An operand is its value, a slash, and letters:
 *   d defined    t tied to a defined one    m a lane mask    p a branch target
 *   s, v, a, c   may be an SGPR, a VGPR, an AGPR, a constant    l only v0 to v127
 *
 * LLVM's headers do not say which chip has an opcode. So each one is filled with operands, printed
 * and assembled, and what the assembler makes of it is reported. */
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

#include <iostream>
#include <map>
#include <set>

using namespace llvm;

namespace
{

/* From SIInstrFlags, in llvm/lib/Target/AMDGPU/SIDefines.h. */
constexpr uint64_t image_flags = 7 << 20;
constexpr uint64_t export_flag = 1 << 23;
constexpr uint64_t returning_atomic_flag = uint64_t{1} << 58;

constexpr const char *triple_name = "amdgcn-amd-amdhsa";

struct Outcome {
    std::optional<MCInst> instruction;
    std::string error;
};

/* Keeps what the assembler makes of each line. */
struct Recorder : MCStreamer {
    const SourceMgr &source;
    std::vector<Outcome> &outcomes;

    Recorder(MCContext &context, const SourceMgr &source, std::vector<Outcome> &outcomes)
        : MCStreamer(context), source(source), outcomes(outcomes)
    {
    }
    void emitInstruction(const MCInst &instruction, const MCSubtargetInfo &) override
    {
        outcomes[source.FindLineNumber(instruction.getLoc()) - 1].instruction = instruction;
    }
    bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override
    {
        return true;
    }
    void emitCommonSymbol(MCSymbol *, uint64_t, Align) override
    {
    }
};

class Chip
{
    const Target &target;
    const Triple triple{triple_name};
    MCTargetOptions options;
    std::unique_ptr<MCRegisterInfo> registers{target.createMCRegInfo(triple)};
    std::unique_ptr<MCInstrInfo> opcodes{target.createMCInstrInfo()};
    std::unique_ptr<MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
    std::unique_ptr<MCInstPrinter> printer{
        target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers)};
    std::unique_ptr<MCSubtargetInfo> subtarget;
    unsigned mode, wave32_mode, wave64_mode;
    StringMap<MCRegister> named;
    std::map<std::pair<int, std::string>, unsigned> widths;
    /* Assembled instructions may point into these. */
    std::vector<std::unique_ptr<MCContext>> contexts;

    unsigned register_mode(StringRef cpu, StringRef features) const
    {
        std::unique_ptr<MCSubtargetInfo> other(target.createMCSubtargetInfo(triple, cpu, features));
        return other->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
    }

    /* How many registers of one file ("VGPR") a member of the class spans; 0 if it has none. */
    unsigned width(int register_class, const std::string &file)
    {
        auto [found, is_new] = widths.try_emplace({register_class, file}, 0);
        if (is_new && register_class >= 0)
            for (MCRegister member : registers->getRegClass(register_class))
                if (StringRef name = registers->getName(member); name.starts_with(file + "0"))
                    found->second = name.count(file);
        return found->second;
    }

    /* A member of the class that starts at the next unused number, moved on by `skew` banks. */
    MCRegister pick(int register_class, unsigned &next, unsigned skew)
    {
        const MCRegisterClass &members = registers->getRegClass(register_class);
        for (std::string file : {"VGPR", "AGPR", "SGPR"}) {
            unsigned count = width(register_class, file);
            if (count == 0)
                continue;
            unsigned first = next + (file == "SGPR" ? 0 : count == 1 ? skew : skew & 2);
            next += (count + 3) / 4 * 4;
            std::string name;
            for (unsigned i = 0; i < count; i++)
                name += (i ? "_" : "") + file + std::to_string(first + i);
            return members.contains(named.lookup(name)) ? named.lookup(name)
                                                        : named.lookup(name + "_LO16");
        }
        return members.getRegister(0);
    }

    /* Distinct registers, and zeros. Operands in `skewed` start in another register bank. */
    MCInst fill(unsigned opcode, const std::set<unsigned> &skewed)
    {
        const MCInstrDesc &description = opcodes->get(opcode);
        MCInst instruction;
        instruction.setOpcode(opcode);
        unsigned next = 4;
        for (unsigned i = 0; i < description.getNumOperands(); i++) {
            int register_class = opcodes->getOpRegClassID(description.operands()[i], mode);
            int tied = description.getOperandConstraint(i, MCOI::TIED_TO);
            if (tied >= 0)
                instruction.addOperand(MCOperand(instruction.getOperand(tied)));
            else if (register_class < 0)
                instruction.addOperand(MCOperand::createImm(0));
            else
                instruction.addOperand(
                    MCOperand::createReg(pick(register_class, next, skewed.count(i) ? 3 : 0)));
        }
        return instruction;
    }

    MCInst first_try(unsigned opcode)
    {
        MCInst instruction = fill(opcode, {});
        if (opcodes->get(opcode).TSFlags & export_flag) /* enables all four sources */
            instruction.getOperand(instruction.size() - 1).setImm(15);
        /* The halves of a VOPD pair must use different banks. */
        std::string second = StringRef(print(instruction)).split("::").second.str() + ",";
        std::set<unsigned> skewed;
        for (unsigned i = 0; i < instruction.size(); i++) {
            std::string operand = " " + print(instruction.getOperand(i));
            if (StringRef(second).contains(operand + ",") ||
                StringRef(second).contains(operand + " "))
                skewed.insert(i);
        }
        return skewed.empty() ? instruction : fill(opcode, skewed);
    }

    /* Zeros do not suit every opcode: a returning atomic needs glc, an image its dmask and dim, a
     * matrix instruction its formats, 64-bit DPP a row broadcast, v_mac a whole dword, and
     * v_writelane M0. */
    std::vector<MCInst> other_tries(const MCInst &plain) const
    {
        std::vector<MCInst> tries;
        StringRef name = opcodes->getName(plain.getOpcode());
        auto with = [](MCInst instruction, unsigned index, MCOperand operand) {
            instruction.getOperand(index) = operand;
            return instruction;
        };
        for (unsigned i = plain.size(); i-- > 0;) {
            if (plain.getOperand(i).isReg())
                continue;
            for (int value : {1, 2, 3, 4, 6, 0x151})
                if (value < 6 || name.contains(value == 6 ? "sdwa" : "dpp"))
                    tries.push_back(with(plain, i, MCOperand::createImm(value)));
        }
        for (unsigned i = 0; i < plain.size(); i++)
            if (plain.getOperand(i).isReg() && print(plain.getOperand(i))[0] == 's')
                for (const char *other : {"M0", "SGPR_NULL"})
                    tries.push_back(with(plain, i, MCOperand::createReg(named.lookup(other))));
        for (unsigned i = 0; i + 1 < plain.size() && has_shapes(plain.getOpcode()); i++) {
            if (plain.getOperand(i).isReg() || plain.getOperand(i + 1).isReg())
                continue;
            for (int first : {1, 2, 3, 4})
                for (int second : {1, 2, 4, 6})
                    tries.push_back(with(with(plain, i, MCOperand::createImm(first)), i + 1,
                                         MCOperand::createImm(second)));
            if (is_image(plain.getOpcode()))
                break;
        }
        return tries;
    }

    bool is_image(unsigned opcode) const
    {
        return opcodes->get(opcode).TSFlags & image_flags;
    }

    bool has_shapes(unsigned opcode) const
    {
        return is_image(opcode) || opcodes->getName(opcode).contains("F8F6F4");
    }

    bool has_aligned_tuples() const
    {
        return subtarget->checkFeatures("+gfx90a-insts");
    }

    /* Whether the opcode's name puts it in this chip's generation. Only saves time. */
    bool may_have(unsigned opcode) const
    {
        StringRef name = opcodes->getName(opcode), cpu = subtarget->getCPU();
        if (opcodes->get(opcode).isPseudo() || mnemonic(opcode).empty() ||
            name.contains("_pad_s_nop"))
            return false;
        if (!cpu.starts_with("gfx1"))
            return !name.contains("_gfx1") && !name.ends_with("_si") && !name.ends_with("_ci") &&
                   !name.ends_with("_gfx7") &&
                   (!is_image(opcode) || name.ends_with("_gfx90a") == has_aligned_tuples());
        return name.contains(cpu.take_front(5)) || name == "V_ILLEGAL";
    }

    std::string print(const MCOperand &operand) const
    {
        if (!operand.isReg() || !operand.getReg())
            return std::to_string(operand.isImm() ? operand.getImm() : 0);
        std::string name = StringRef(registers->getName(operand.getReg())).lower();
        StringRef rest = StringRef(name).drop_front();
        unsigned first = 0, count = rest.count("gpr");
        if (!rest.consume_front("gpr") || rest.consumeInteger(10, first))
            return rest.starts_with("_null") ? "null" : StringRef(name).split("_gfx").first.str();
        if (count == 1)
            return name[0] + std::to_string(first) + (rest == "_lo16" ? ".l" : "");
        return formatv("{0}[{1}:{2}]", name[0], first, first + count - 1);
    }

    std::string print(const MCInst &instruction) const
    {
        std::string text;
        raw_string_ostream stream(text);
        printer->printInst(&instruction, 0, "", *subtarget, stream);
        return StringRef(text).trim().str();
    }

    std::string letters(const MCInstrDesc &description, unsigned index)
    {
        const MCOperandInfo &operand = description.operands()[index];
        int register_class = opcodes->getOpRegClassID(operand, mode);
        if (register_class < 0)
            return operand.OperandType == MCOI::OPERAND_PCREL ? "p" : "";
        std::string text;
        text += index < description.getNumDefs() ? "d" : "";
        text += description.getOperandConstraint(index, MCOI::TIED_TO) >= 0 ? "t" : "";
        unsigned in_wave32 = width(opcodes->getOpRegClassID(operand, wave32_mode), "SGPR");
        unsigned in_wave64 = width(opcodes->getOpRegClassID(operand, wave64_mode), "SGPR");
        text += in_wave32 == 1 && in_wave64 == 2 ? "m" : "";
        text += width(register_class, "SGPR") ? "s" : "";
        text += width(register_class, "VGPR") ? "v" : "";
        text += width(register_class, "AGPR") ? "a" : "";
        text += StringRef(registers->getRegClassName(&registers->getRegClass(register_class)))
                        .ends_with("Lo128")
                    ? "l"
                    : "";
        bool is_source = index >= description.getNumDefs();
        text += is_source && operand.OperandType >= MCOI::OPERAND_FIRST_TARGET ? "c" : "";
        return text;
    }

    size_t encoded_size(const MCInst &instruction) const
    {
        std::unique_ptr<MCCodeEmitter> emitter(
            target.createMCCodeEmitter(*opcodes, *contexts.back()));
        SmallVector<char> bytes;
        SmallVector<MCFixup> fixups;
        emitter->encodeInstruction(instruction, bytes, fixups, *subtarget);
        return bytes.size();
    }

  public:
    Chip(const Target &target, StringRef cpu, StringRef features)
        : target(target), subtarget(target.createMCSubtargetInfo(triple, cpu, features)),
          mode(register_mode(cpu, features)),
          wave32_mode(register_mode("gfx1030", "+wavefrontsize32")),
          wave64_mode(register_mode("gfx1030", "+wavefrontsize64"))
    {
        for (unsigned number = 1; number < registers->getNumRegs(); number++)
            named[registers->getName(number)] = number;
    }

    StringRef mnemonic(unsigned opcode) const
    {
        MCInst instruction;
        instruction.setOpcode(opcode);
        const char *text = printer->getMnemonic(instruction).first;
        return StringRef(text ? text : "").split(' ').first;
    }

    std::vector<Outcome> assemble(const std::vector<std::string> &lines)
    {
        std::vector<Outcome> outcomes(lines.size());
        SourceMgr source;
        source.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(join(lines, "\n") + "\n"), {});
        source.setDiagHandler(
            [](const SMDiagnostic &message, void *all) {
                auto &outcomes = *static_cast<std::vector<Outcome> *>(all);
                if (message.getKind() == SourceMgr::DK_Error)
                    outcomes.at(message.getLineNo() - 1).error = message.getMessage().str();
            },
            &outcomes);
        MCContext &context = *contexts.emplace_back(std::make_unique<MCContext>(
            triple, syntax.get(), registers.get(), subtarget.get(), &source));
        std::unique_ptr<MCObjectFileInfo> file(target.createMCObjectFileInfo(context, false));
        context.setObjectFileInfo(file.get());
        Recorder recorder(context, source, outcomes);
        std::unique_ptr<MCAsmParser> parser(createMCAsmParser(source, context, recorder, *syntax));
        std::unique_ptr<MCTargetAsmParser> target_parser(
            target.createMCAsmParser(*subtarget, *parser, *opcodes, options));
        parser->setTargetParser(*target_parser);
        parser->Run(false, true);
        return outcomes;
    }

    void report(const MCInst &instruction)
    {
        const MCInstrDesc &description = opcodes->get(instruction.getOpcode());
        outs() << print(instruction) << '\t' << opcodes->getName(instruction.getOpcode()) << '\t'
               << description.TSFlags << '\t' << (description.mayLoad() ? "load " : "")
               << (description.mayStore() ? "store" : "") << '\t' << encoded_size(instruction)
               << '\t';
        for (unsigned i = 0; i < std::min<size_t>(description.getNumOperands(), instruction.size());
             i++)
            outs() << print(instruction.getOperand(i)) << '/' << letters(description, i) << ' ';
        for (ArrayRef<MCPhysReg> list :
             {description.implicit_uses(), description.implicit_defs()}) {
            outs() << '\t';
            for (MCPhysReg number : list)
                outs() << registers->getName(number) << ' ';
        }
        outs() << '\n';
    }

    /* Looks for operand values that make an opcode assemble, and not as one found before. */
    std::optional<MCInst> search(const MCInst &plain, const std::set<unsigned> &found)
    {
        std::vector<std::string> lines;
        /* On gfx942, dot products take only the default op_sel_hi, which is not zeros. */
        lines.push_back(StringRef(print(plain)).split(" op_sel_hi").first.str());
        for (const MCInst &instruction : other_tries(plain))
            lines.push_back(print(instruction));
        for (const Outcome &outcome : assemble(lines))
            if (outcome.instruction && !found.count(outcome.instruction->getOpcode()))
                return outcome.instruction;
        return std::nullopt;
    }

    /* Whether other operand values cannot change the outcome. */
    bool is_settled(unsigned opcode, const Outcome &outcome) const
    {
        if (outcome.instruction)
            return !(opcodes->get(opcode).TSFlags & returning_atomic_flag);
        StringRef error = outcome.error;
        return error.contains("not supported") || error.contains("not valid for this GPU") ||
               error.contains("instruction requires");
    }

    void report_samples()
    {
        std::vector<MCInst> tries;
        std::vector<std::string> lines;
        for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); opcode++)
            if (may_have(opcode)) {
                tries.push_back(first_try(opcode));
                lines.push_back(print(tries.back()));
            }
        std::vector<Outcome> outcomes = assemble(lines);
        std::set<unsigned> found;
        std::set<StringRef> images;
        auto keep = [&](const std::optional<MCInst> &instruction) {
            if (!instruction || !found.insert(instruction->getOpcode()).second)
                return;
            report(*instruction);
            if (is_image(instruction->getOpcode()))
                images.insert(mnemonic(instruction->getOpcode()));
        };
        for (const Outcome &outcome : outcomes)
            keep(outcome.instruction);
        for (size_t i = 0; i < tries.size(); i++) {
            unsigned opcode = tries[i].getOpcode();
            if (!found.count(opcode) && !images.count(mnemonic(opcode)) &&
                !is_settled(opcode, outcomes[i]))
                keep(search(tries[i], found));
        }
        /* An image mnemonic has an opcode for each width of data and address. Once the chip is
         * known to have the mnemonic, the others are only printed. */
        for (const MCInst &instruction : tries)
            if (images.count(mnemonic(instruction.getOpcode())))
                keep(instruction);
    }

    void report_names() const
    {
        for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); opcode++)
            outs() << opcodes->getName(opcode) << '\t'
                   << (opcodes->get(opcode).isPseudo() ? "" : mnemonic(opcode)) << '\n';
    }
};

} // namespace

int main(int count, char **arguments)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    std::string error, command = count > 1 ? arguments[1] : "";
    const Target &target = *TargetRegistry::lookupTarget(Triple(triple_name), error);
    if (command == "names") {
        Chip(target, "gfx900", "").report_names();
    } else if (command == "samples" && count == 4) {
        Chip(target, arguments[2], arguments[3]).report_samples();
    } else if (command == "assemble" && count == 4) {
        Chip chip(target, arguments[2], arguments[3]);
        std::vector<std::string> lines;
        for (std::string line; std::getline(std::cin, line);)
            lines.push_back(line);
        for (const Outcome &outcome : chip.assemble(lines))
            if (outcome.instruction)
                chip.report(*outcome.instruction);
            else
                outs() << "error\t" << outcome.error << '\n';
    } else {
        errs() << "usage: probe names | probe samples|assemble CPU FEATURES\n";
        return 2;
    }
}
