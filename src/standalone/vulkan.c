#include <vulkan/vulkan.h>

#define SET_UP(name, ...) check(CANNOT_TELL, #name, name(__VA_ARGS__))
#define TEST(name, ...) check(NO_RESULT, #name, name(__VA_ARGS__))
#define INFO(type, kind, ...) &(type){.sType = VK_STRUCTURE_TYPE_##kind, __VA_ARGS__}

// The features of VK_KHR_shader_float_controls2 and of VK_KHR_shader_fma, which older headers lack.
typedef struct { VkStructureType sType; void *pNext; VkBool32 on[3]; } NewFeatures;

static VkPhysicalDevice physical;
static VkDevice device;
static uint32_t family;

static void find_device(const char *wanted) {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
    setenv("NODEVICE_SELECT", "1", 1);
    VkInstance instance;
    VkApplicationInfo *application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_MAKE_VERSION(1, 3, 0));
    SET_UP(vkCreateInstance, INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL,
           &instance);

    VkPhysicalDevice all[64];
    uint32_t count = 64;
    SET_UP(vkEnumeratePhysicalDevices, instance, &count, all);
    for (uint32_t at = 0; at < count; at++) {
        VkPhysicalDeviceFloatControlsProperties *controls =
            INFO(VkPhysicalDeviceFloatControlsProperties, PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES, .pNext = NULL);
        VkPhysicalDeviceDriverProperties *driver =
            INFO(VkPhysicalDeviceDriverProperties, PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = controls);
        VkPhysicalDeviceProperties2 *found =
            INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = driver);
        vkGetPhysicalDeviceProperties2(physical = all[at], found);
        if (!strstr(found->properties.deviceName, wanted)) continue;
        printf("device:   %s (%s %s)\n", found->properties.deviceName, driver->driverName, driver->driverInfo);
        if (!HAS_FLOAT_MODES(*controls)) fail(CANNOT_TELL, "the device lacks", "a float mode of the module");
        return;
    }
    fail(CANNOT_TELL, "no device's name holds", wanted);
}

static int has_extension(const char *name) {
    static VkExtensionProperties all[1024];
    uint32_t count = 1024;
    SET_UP(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, all);
    while (count--)
        if (!strcmp(all[count].extensionName, name)) return 1;
    return 0;
}

static void open_device(void) {
    VkQueueFamilyProperties families[64];
    uint32_t count = 64;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;

    // The first two are part of Vulkan 1.2.
    const char *extensions[4];
    count = 0;
    if (has_extension("VK_KHR_shader_float_controls")) extensions[count++] = "VK_KHR_shader_float_controls";
    if (has_extension("VK_KHR_shader_float16_int8")) extensions[count++] = "VK_KHR_shader_float16_int8";
    void *chain = INFO(VkPhysicalDeviceShaderFloat16Int8Features, PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                       .shaderFloat16 = FLOAT16, .shaderInt8 = INT8);
    NewFeatures controls2 = {(VkStructureType)1000528000, chain, {VK_TRUE}};
    if (CONTROLS2) extensions[count++] = "VK_KHR_shader_float_controls2", chain = &controls2;
    NewFeatures fma = {(VkStructureType)1000579000, chain, {FMA16, FMA32, FMA64}};
    if (FMA16 + FMA32 + FMA64 > 0) extensions[count++] = "VK_KHR_shader_fma", chain = &fma;
    for (uint32_t at = 0; at < count; at++)
        if (!has_extension(extensions[at])) fail(CANNOT_TELL, "the device lacks", extensions[at]);

    VkPhysicalDeviceFeatures features = {.shaderFloat64 = FLOAT64, .shaderInt16 = INT16, .shaderInt64 = INT64};
    VkDeviceQueueCreateInfo *queue = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family,
                                          .queueCount = 1, .pQueuePriorities = &(float){1});
    SET_UP(vkCreateDevice, physical,
           INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = chain, .queueCreateInfoCount = 1,
                .pQueueCreateInfos = queue, .enabledExtensionCount = count, .ppEnabledExtensionNames = extensions,
                .pEnabledFeatures = &features),
           NULL, &device);
}

// Makes a storage buffer that starts as a copy of `bytes`, and returns where the host sees it.
static void *make_buffer(VkDescriptorBufferInfo *made, const void *bytes, size_t size) {
    *made = (VkDescriptorBufferInfo){.range = size};
    SET_UP(vkCreateBuffer, device,
           INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
           NULL, &made->buffer);
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device, made->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    // Vulkan promises such a type for every buffer.
    uint32_t type = 0, flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    while (!(needs.memoryTypeBits >> type & 1) || (kinds.memoryTypes[type].propertyFlags & flags) != flags) type++;
    VkDeviceMemory memory;
    void *mapped;
    SET_UP(vkAllocateMemory, device,
           INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type),
           NULL, &memory);
    SET_UP(vkBindBufferMemory, device, made->buffer, memory, 0);
    SET_UP(vkMapMemory, device, memory, 0, size, 0, &mapped);
    return memcpy(mapped, bytes, size);
}

// Makes the descriptor set of the two buffers, and the pipeline layout for it.
static VkDescriptorSet bind(const VkDescriptorBufferInfo buffers[2], VkPipelineLayout *layout) {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[] = {{0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
                                               {1, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    SET_UP(vkCreateDescriptorSetLayout, device,
           INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2,
                .pBindings = bindings),
           NULL, &set_layout);
    SET_UP(vkCreatePipelineLayout, device,
           INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                .pSetLayouts = &set_layout),
           NULL, layout);
    VkDescriptorPoolSize sizes = {type, 2};
    SET_UP(vkCreateDescriptorPool, device,
           INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
                .pPoolSizes = &sizes),
           NULL, &pool);
    SET_UP(vkAllocateDescriptorSets, device,
           INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                .descriptorSetCount = 1, .pSetLayouts = &set_layout),
           &set);
    for (uint32_t at = 0; at < 2; at++)
        vkUpdateDescriptorSets(device, 1,
                               INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = at,
                                    .descriptorCount = 1, .descriptorType = type, .pBufferInfo = &buffers[at]),
                               0, NULL);
    return set;
}

static void dispatch(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set) {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    SET_UP(vkCreateCommandPool, device,
           INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family), NULL, &pool);
    SET_UP(vkAllocateCommandBuffers, device,
           INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                .commandBufferCount = 1),
           &commands);
    SET_UP(vkBeginCommandBuffer, commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_HOST_READ_BIT),
                         0, NULL, 0, NULL);
    SET_UP(vkEndCommandBuffer, commands);
    vkGetDeviceQueue(device, family, 0, &queue);
    TEST(vkQueueSubmit, queue, 1,
         INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE);
    TEST(vkQueueWaitIdle, queue);
}

int main(int argc, char **argv) {
    size_t size;
    uint32_t *code = read_module(argc, argv, &size);
    if (size < 20 || *code != 0x07230203) fail(CANNOT_TELL, argv[1], "is not a SPIR-V binary");
    find_device(argc > 2 ? argv[2] : DEVICE);
    open_device();

    VkDescriptorBufferInfo buffers[2];
    make_buffer(&buffers[0], inputs, sizeof inputs);
    void *results = make_buffer(&buffers[1], outputs, sizeof outputs);
    VkPipelineLayout layout;
    VkDescriptorSet set = bind(buffers, &layout);

    start_clock();
    VkPipelineShaderStageCreateInfo *stage = INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
    VkPipeline pipeline;
    TEST(vkCreateShaderModule, device,
         INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code), NULL,
         &stage->module);
    TEST(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1,
         INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout), NULL,
         &pipeline);
    dispatch(pipeline, layout, set);
    memcpy(outputs, results, sizeof outputs);
    return judge();
}
